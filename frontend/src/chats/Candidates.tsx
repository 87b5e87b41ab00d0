import { useState } from "react";
import { useTranslation } from "react-i18next";
import type { Bot, User } from "@/api/types";
import { Avatar } from "@/ui/Avatar";
import { Choice, Choices } from "@/ui/Choices";
import { Input } from "@/ui/Form";
import { Tag } from "@/ui/Note";

export interface Candidate {
  id: string;
  name: string;
  kind: "user" | "bot";
  avatar?: string;
}

export const botCandidates = (bots: Bot[]) =>
  bots.map(({ id, name, avatar }): Candidate => ({ id, name, avatar, kind: "bot" }));

export const userCandidates = (users: User[]) =>
  users.filter((user) => user.is_active).map(({ id, username }): Candidate => ({ id, name: username, kind: "user" }));

const FITS_WITHOUT_SEARCH = 7;

interface CandidatesProps {
  label: string;
  candidates: Candidate[];
  value?: string;
  onChange: (id: string) => void;
}

/** Picks one person or bot. */
export function Candidates({ label, candidates, value, onChange }: CandidatesProps) {
  const { t } = useTranslation();
  const [search, setSearch] = useState("");
  const shown = candidates.filter(({ id, name }) => id === value || name.toLowerCase().includes(search.toLowerCase()));
  return (
    <>
      {candidates.length > FITS_WITHOUT_SEARCH && (
        <Input
          name="search"
          type="search"
          label={t("common.search")}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <Choices label={label}>
        {shown.map(({ id, name, kind, avatar }) => (
          <Choice key={id} name="candidate" checked={id === value} onChange={() => onChange(id)} required>
            <Avatar name={name} kind={kind} emoji={avatar} size="small" />
            <span className="truncate">{name}</span>
            {kind === "bot" && <Tag>Bot</Tag>}
          </Choice>
        ))}
      </Choices>
    </>
  );
}
