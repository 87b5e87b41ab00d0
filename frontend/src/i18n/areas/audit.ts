export const en = {
  audit: {
    title: "Audit log",
    export: "Export CSV",
    action: "Action",
    actor: "Person",
    group_name: "Group name",
    since: "From",
    until: "To",
    all: "All",
    anyone: "Anyone",
    nobody: "System",
    empty: "Nothing has been recorded yet",
    noMatch: "No entries match",
    clear: "Clear the filters",
  },
};

export const zh: typeof en = {
  audit: {
    title: "审计日志",
    export: "导出 CSV",
    action: "操作",
    actor: "操作人",
    group_name: "群名称",
    since: "开始日期",
    until: "结束日期",
    all: "全部",
    anyone: "所有人",
    nobody: "系统",
    empty: "还没有记录",
    noMatch: "没有符合条件的记录",
    clear: "清除筛选",
  },
};
