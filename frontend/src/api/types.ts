import type { components } from "./schema";

export type Schemas = components["schemas"];

export interface Page<T> {
  results: T[];
  next: string | null;
}

export type Agent = Schemas["Agent"];
export type Approval = Schemas["Approval"];
export type Arrival = Schemas["Arrival"];
export type Attachment = Schemas["Attachment"];
export type AuditAction = Schemas["AuditAction"];
export type AuditEntry = Schemas["AuditEntry"];
export type Author = Schemas["Author"];
export type Command = Schemas["Command"];
export type Checkup = Schemas["Checkup"];
export type Connection = Schemas["Connection"];
export type Conversation = Schemas["Conversation"];
export type CreatedInvitation = Schemas["CreatedInvitation"];
export type CreatedToken = Schemas["CreatedToken"];
export type Delivery = Schemas["Delivery"];
export type FileHit = Schemas["FileHit"];
export type Grant = Schemas["Grant"];
export type Hit = Schemas["Hit"];
export type Identity = Schemas["Identity"];
export type InboxItem = Schemas["InboxItem"];
export type InboxPage = Schemas["Inbox"];
export type IncomingWebhook = Schemas["IncomingWebhook"];
export type Invitation = Schemas["Invitation"];
export type InvitationPreview = Schemas["InvitationPreview"];
export type Link = Schemas["Link"];
export type LinkCode = Schemas["LinkCode"];
export type LinkCodeState = Schemas["LinkCodeState"];
export type Machine = Schemas["Machine"];
export type MachineCode = Schemas["MachineCode"];
export type NewMachineCode = Schemas["NewMachineCode"];
export type Member = Schemas["Member"];
export type Message = Schemas["Message"];
export type MessagePage = Schemas["MessagePage"];
export type OutgoingWebhook = Schemas["OutgoingWebhook"];
export type Pairing = Schemas["Pairing"];
export type ParameterDefinition = Schemas["ParameterDefinition"];
export type Parameters = Required<Schemas["Parameters"]>;
export type PeerBot = Schemas["PeerBot"];
export type Project = Schemas["Project"];
export type Question = Schemas["Question"];
export type RemoteChat = Schemas["RemoteChat"];
export type Route = Schemas["Route"];
export type Run = Schemas["Run"];
export type Schedule = Schemas["Schedule"];
export type Seat = Schemas["Seat"];
export type Session = Schemas["Session"];
export type Step = Schemas["Step"];
export type Token = Schemas["Token"];
export type UsageRow = Schemas["UsageRow"];
export type UsageSum = Schemas["UsageSum"];
export type UsageSummary = Schemas["UsageSummary"];
export type User = Schemas["User"];
export type Workspace = Schemas["Workspace"];
/** Fields that a request may leave out are always in an answer. */
export type Bot = Required<Schemas["Bot"]>;
export type Group = Schemas["Chat"];
