import { Check, ShieldAlert, TriangleAlert } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useTranslation } from "react-i18next";
import { useMemberName } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Approval, Run } from "@/api/types";
import { keepTopInView } from "@/lib/useFollow";
import { ActionButton } from "@/ui/Action";
import { Button } from "@/ui/Button";
import { Choice, Choices } from "@/ui/Choices";
import { Form, Input } from "@/ui/Form";
import { Scroller } from "@/ui/Scroller";
import { Frame, useMaySettle } from "./Frame";
import { Exact, Preview } from "./Preview";
import { settle } from "./queries";

interface Props {
  run: Run;
  approval: Approval;
}

type StepProps = Props & { back: () => void };

function AlwaysStep({ run, approval, back }: StepProps) {
  const { t } = useTranslation();
  const me = useMe();
  const bot = useMemberName(run.group, run.bot);
  const name = useMemberName(run.group, run.requester);
  if (!approval.scope) return null;
  const { kind, label } = approval.scope;
  return (
    <Form
      action={t("approval.grant")}
      onCancel={back}
      submit={({ covers }) => settle(approval, { decision: "always", everyone: covers === "everyone" })}
    >
      <div>
        <p className="mb-1.5 font-medium">{t(`approval.scope.${kind}`, kind, { bot })}</p>
        <Scroller className="max-h-40 rounded-md border bg-sunken">
          <Exact text={label} />
        </Scroller>
      </div>
      <Choices whole label={t("approval.covers")}>
        <Choice name="covers" value="requester" defaultChecked autoFocus>
          {t("approval.coversRequester", { name })}
        </Choice>
        {run.owner === me.id && (
          <Choice name="covers" value="everyone">
            {t("approval.coversEveryone")}
          </Choice>
        )}
      </Choices>
      <p className="-mt-2 text-muted text-xs">{t("approval.revocable")}</p>
    </Form>
  );
}

function PhraseStep({ approval, back }: StepProps) {
  const { t } = useTranslation();
  return (
    <Form
      action={t("approval.confirm")}
      look="danger"
      onCancel={back}
      submit={({ confirm }) => settle(approval, { decision: "once", confirm })}
    >
      <Input
        name="confirm"
        label={t("approval.phrase", { phrase: approval.phrase })}
        autoCapitalize="characters"
        spellCheck={false}
        maxLength={100}
        required
        autoFocus
      />
    </Form>
  );
}

function Decision({ run, approval }: Props) {
  const { t } = useTranslation();
  const name = useMemberName(run.group, run.requester);
  const [secondStep, setSecondStep] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const opens = { ref: opener, small: true, "aria-expanded": secondStep, onClick: () => setSecondStep(true) };
  const decide = (decision: Approval["decision"]) => () => settle(approval, { decision });
  const Step = approval.dangerous ? PhraseStep : AlwaysStep;

  function back() {
    flushSync(() => setSecondStep(false));
    opener.current?.focus();
  }

  return (
    <>
      <div className="flex flex-wrap gap-2">
        {approval.dangerous ? (
          <Button {...opens}>{t("approval.allowDangerous")}</Button>
        ) : (
          <ActionButton small look="primary" icon={Check} act={decide("once")}>
            {t("approval.allow")}
          </ActionButton>
        )}
        {approval.scope && (
          <>
            <ActionButton small title={t("approval.sessionText", { name })} act={decide("session")}>
              {t("approval.session")}
            </ActionButton>
            <Button {...opens}>{t("approval.always")}</Button>
          </>
        )}
        <ActionButton small look={approval.dangerous ? "primary" : "plain"} act={decide("deny")}>
          {t("approval.deny")}
        </ActionButton>
      </div>
      {secondStep && (
        <div ref={keepTopInView} className="rounded-lg border bg-surface p-3">
          <Step run={run} approval={approval} back={back} />
        </div>
      )}
    </>
  );
}

export function PendingApproval({ run, approval }: Props) {
  const { t } = useTranslation();
  const mine = useMaySettle(approval);
  const { kind, dangerous, reason_text } = approval;
  const wants = t(`approval.kind.${kind}`, t("approval.kind.other"));
  return (
    <Frame
      ask={approval}
      icon={dangerous ? TriangleAlert : ShieldAlert}
      tone={dangerous ? "bad" : "warn"}
      title={dangerous ? t("approval.dangerous", { wants }) : wants}
    >
      <Preview approval={approval} />
      {reason_text && <p className="wrap-anywhere">{reason_text}</p>}
      {mine && <Decision run={run} approval={approval} />}
    </Frame>
  );
}
