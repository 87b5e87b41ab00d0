export const en = {
  workbench: {
    label: "Workbench",
    title: "Process of {{name}}",
    resize: "Resize the workbench",
    steps: "Steps",
    notYet: "No steps yet",
    empty: "This run took no steps",
  },
};

export const zh: typeof en = {
  workbench: {
    label: "工作台",
    title: "{{name}} 的运行过程",
    resize: "调整工作台宽度",
    steps: "步骤",
    notYet: "还没有步骤",
    empty: "本次运行没有步骤",
  },
};
