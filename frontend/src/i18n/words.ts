import * as account from "./areas/account";
import * as admin from "./areas/admin";
import * as approvals from "./areas/approvals";
import * as audit from "./areas/audit";
import * as bots from "./areas/bots";
import * as chats from "./areas/chats";
import * as doors from "./areas/doors";
import * as entry from "./areas/entry";
import * as im from "./areas/im";
import * as machines from "./areas/machines";
import * as messages from "./areas/messages";
import * as projects from "./areas/projects";
import * as runs from "./areas/runs";
import * as schedules from "./areas/schedules";
import * as shell from "./areas/shell";
import * as trust from "./areas/trust";
import * as usage from "./areas/usage";
import * as workbench from "./areas/workbench";

export const en = {
  ...account.en,
  ...admin.en,
  ...approvals.en,
  ...audit.en,
  ...bots.en,
  ...chats.en,
  ...doors.en,
  ...entry.en,
  ...im.en,
  ...machines.en,
  ...messages.en,
  ...projects.en,
  ...runs.en,
  ...schedules.en,
  ...shell.en,
  ...trust.en,
  ...usage.en,
  ...workbench.en,
};

export const zh: typeof en = {
  ...account.zh,
  ...admin.zh,
  ...approvals.zh,
  ...audit.zh,
  ...bots.zh,
  ...chats.zh,
  ...doors.zh,
  ...entry.zh,
  ...im.zh,
  ...machines.zh,
  ...messages.zh,
  ...projects.zh,
  ...runs.zh,
  ...schedules.zh,
  ...shell.zh,
  ...trust.zh,
  ...usage.zh,
  ...workbench.zh,
};
