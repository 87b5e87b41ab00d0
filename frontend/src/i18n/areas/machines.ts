export const en = {
  machines: {
    title: "Machines",
    text: "Agents run here. An admin installs them and gives them keys.",
    empty: "No machine is available",
    hosted: "Hosted",
    bound: "Bound",
    online: "Online",
  },
};

export const zh: typeof en = {
  machines: {
    title: "机器",
    text: "Agent 在这里运行，由管理员安装并配置密钥。",
    empty: "没有可用的机器",
    hosted: "托管",
    bound: "自有",
    online: "在线",
  },
};
