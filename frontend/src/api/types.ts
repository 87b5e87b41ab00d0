export type Language = "en" | "zh";
export interface Page<T> {
  results: T[];
  next: string | null;
}
export interface User {
  id: string;
  username: string;
  is_admin: boolean;
  can_host: boolean;
  is_active: boolean;
  language: Language;
}
export interface Session {
  user: User | null;
  setup_needed: boolean;
}
export interface Arrival extends User {
  group: string | null;
}
export interface Token {
  id: string;
  name: string;
  created_at: string;
  last_used_at: string | null;
}
export interface NewToken {
  id: string;
  name: string;
  token: string;
}
export interface Invitation {
  id: string;
  expires_at: string;
  max_uses: number;
  uses: number;
}
export interface NewInvitation extends Invitation {
  code: string;
}
export interface Welcome {
  inviter: string;
  group_name: string | null;
}
export interface ParameterDefinition {
  name: string;
  label: string;
  meaning: string;
  default: number;
  minimum: number;
  maximum: number;
}
export interface Agent {
  name: string;
  label: string;
  source: "builtin" | "catalogue" | "custom";
  state: "missing" | "installing" | "installed";
  version: string;
  installable: boolean;
  signed_in: boolean | null;
  providers: string[];
  provider: string;
  model: string;
  problem_text: string | null;
}
export interface Provider {
  name: string;
  label: string;
  base_url: string;
  model: string;
}
export interface Machine {
  id: string;
  name: string;
  kind: "hosted" | "bound";
  online: boolean;
  agents: Agent[];
  providers: Provider[];
  problem_text: string | null;
}
export interface Bot {
  id: string;
  owner: string;
  name: string;
  avatar: string;
  role: string;
  machine: string | null;
  agent: string;
  model: string;
  max_runs: number;
  trigger_scope: "members" | "list" | "owner";
  trigger_list: string[];
}
export interface Author {
  id: string;
  name: string;
  kind: "user" | "bot";
}
export interface Message {
  id: string;
  group: string;
  seq: number;
  kind: "text" | "run" | "command" | "notice";
  author: Author;
  text: string;
  client_id: string | null;
  recalled: boolean;
  created_at: string;
  runs: string[];
  run: string | null;
}
export interface MessagePage extends Page<Message> {
  seq: number;
  cards: Run[];
}
export interface Group {
  id: string;
  kind: "group" | "direct";
  name: string;
  language: Language;
  seq: number;
  peers: Author[];
  is_admin: boolean;
  unread: number;
  read_seq: number;
  last_message: Message | null;
  active_runs: string[];
}
export interface Member {
  id: string;
  group: string;
  name: string;
  kind: "user" | "bot";
  is_admin: boolean;
  active: boolean;
}
export interface Workspace {
  kind: "empty" | "clone" | "directory" | null;
  state: "none" | "preparing" | "ready" | "failed";
  url: string;
  path: string;
  branch: string;
  progress: number | null;
  reason: string | null;
  reason_text: string | null;
}
export interface Seat {
  group: string;
  bot: string;
  name: string;
  avatar: string;
  owner: string;
  machine: string | null;
  agent: string;
  model: string;
  active: boolean;
  context: { used: number; size: number } | null;
  workspace: Workspace;
}
export interface Run {
  id: string;
  group: string;
  bot: string;
  owner: string;
  requester: string;
  trigger: string;
  card: string;
  hop: number;
  state:
    | "queued"
    | "waiting_machine"
    | "running"
    | "waiting_approval"
    | "waiting_answer"
    | "completed"
    | "failed"
    | "stopped"
    | "voided"
    | "refused";
  reason: string | null;
  reason_text: string | null;
  notices: { code: string; text: string }[];
  reply: string;
  reply_part: number;
  step: { kind: string; title: string } | null;
  plan: { text: string; status: string }[];
  position: number | null;
  waiting_for: "seat" | "bot" | "workspace" | null;
  stopping: boolean;
  retry_of: string | null;
  retried_as: string | null;
  created_at: string;
  started_at: string | null;
  ended_at: string | null;
}
export interface Step {
  id: string;
  run: string;
  number: number;
  kind: string;
  status: string;
  title: string;
  command: string;
  paths: string[];
  output: string;
  exit_code: number | null;
  changes: { path: string; patch: string }[];
}
export interface Approval {
  id: string;
  run: string;
  state: "pending" | "allowed" | "denied" | "expired" | "withdrawn";
  number: number;
  kind: string;
  title: string;
  preview: string;
  decided_by: string | null;
}
