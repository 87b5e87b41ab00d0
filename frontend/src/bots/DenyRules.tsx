import { Plus, Trash2 } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "@/ui/Button";
import { Note } from "@/ui/Note";
import type { Settings, SettingsProps } from "./settings";

type Rule = Settings["deny_rules"][number];

const EXAMPLES: Record<Rule["kind"], string> = {
  command: "git push",
  read: ".env*",
  edit: "migrations",
  tool: "*deploy*",
};
const MOST_RULES = 100;

interface RowProps {
  n: number;
  rule: Rule;
  onChange: (rule: Rule) => void;
  remove: () => void;
}

function RuleRow({ n, rule, onChange, remove }: RowProps) {
  const { t } = useTranslation();
  return (
    <div className="grid grid-cols-[auto_1fr_auto] gap-2">
      <select
        aria-label={t("rule.kindOf", { n })}
        className="control"
        value={rule.kind}
        onChange={({ target }) => onChange({ ...rule, kind: target.value as Rule["kind"] })}
      >
        {(Object.keys(EXAMPLES) as Rule["kind"][]).map((kind) => (
          <option key={kind} value={kind}>
            {t(`rule.kind.${kind}`)}
          </option>
        ))}
      </select>
      <input
        aria-label={t("rule.patternOf", { n })}
        className="control font-mono placeholder:font-sans"
        placeholder={t("rule.example", { pattern: EXAMPLES[rule.kind] })}
        autoCapitalize="off"
        spellCheck={false}
        maxLength={500}
        // biome-ignore lint/a11y/noAutofocus: only a rule that was added this moment is empty
        autoFocus={!rule.pattern}
        value={rule.pattern}
        onChange={({ target }) => onChange({ ...rule, pattern: target.value })}
      />
      <IconButton icon={Trash2} label={t("rule.remove", { n })} onClick={remove} />
    </div>
  );
}

export function DenyRules({ settings: { deny_rules: rules }, change }: SettingsProps) {
  const { t } = useTranslation();
  return (
    <>
      <fieldset className="flex min-w-0 flex-col gap-2">
        <legend className="font-medium text-sm">{t("rule.title")}</legend>
        <p className="text-muted text-xs">{t("rule.text")}</p>
        {rules.map((rule, index) => (
          <RuleRow
            // biome-ignore lint/suspicious/noArrayIndexKey: rules have no id, and their rows keep no state
            key={index}
            n={index + 1}
            rule={rule}
            onChange={(changed) => change({ deny_rules: rules.with(index, changed) })}
            remove={() => change({ deny_rules: rules.toSpliced(index, 1) })}
          />
        ))}
        <Button
          small
          icon={Plus}
          className="self-start"
          disabled={rules.length >= MOST_RULES}
          onClick={() => change({ deny_rules: [...rules, { kind: "command", pattern: "" }] })}
        >
          {t("rule.add")}
        </Button>
      </fieldset>
      <Note tone="quiet">{t("rule.caveat")}</Note>
    </>
  );
}
