export const en = {
  approval: {
    execute: "Wants to run a command",
    edit: "Wants to change files",
    other: "Asks for permission",
    allow: "Allow once",
    deny: "Deny",
    waiting: "Waiting for {{owner}}",
  },
  inbox: {
    count: "{{n}} waiting for you",
    from: "Asked by {{requester}} in {{group}}",
    open: "Open chat",
    empty: "Nothing needs you",
    emptyText: "When one of your bots asks for permission in any chat, it shows here.",
  },
};

export const zh: typeof en = {
  approval: {
    execute: "请求执行命令",
    edit: "请求修改文件",
    other: "请求授权",
    allow: "允许一次",
    deny: "拒绝",
    waiting: "等待 {{owner}} 审批",
  },
  inbox: {
    count: "{{n}} 项待处理",
    from: "{{requester}} 在「{{group}}」发起",
    open: "前往会话",
    empty: "没有待办",
    emptyText: "你的 Bot 在任何会话中请求授权时，都会显示在这里。",
  },
};
