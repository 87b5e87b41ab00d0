import { CircleHelp } from "lucide-react";
import { useId } from "react";
import { useTranslation } from "react-i18next";
import { create } from "zustand";
import type { Question } from "@/api/types";
import { useAction } from "@/ui/Action";
import { Button } from "@/ui/Button";
import { Choice, Explained } from "@/ui/Choices";
import { Frame, useMaySettle } from "./Frame";
import { settle } from "./queries";

type One = Question["questions"][number];

interface Draft {
  chosen: string[];
  words: string;
}

/** By question and place in it. They live apart from the card, which the timeline unmounts when it scrolls away. */
const useDrafts = create<Record<string, Draft>>(() => ({}));

const optionsOf = ({ kind, options }: One) =>
  kind === "yes_no" ? ["yes", "no"].map((label) => ({ label, description: "" })) : options;

/** Yes and no are stored in English, for the agent. */
function useAnswerName({ kind }: One) {
  const { t } = useTranslation();
  return (answer: string) =>
    kind === "yes_no" && (answer === "yes" || answer === "no") ? t(`question.${answer}`) : answer;
}

/** An answer that came as a message is where the form starts from. */
function draftOf(one: One, answer: string[] = []): Draft {
  const chosen = answer.filter((given) => optionsOf(one).some(({ label }) => label === given));
  return { chosen, words: answer.filter((given) => !chosen.includes(given)).join("\n") };
}

const answerOf = ({ chosen, words }: Draft) => [...chosen, words.trim()].filter(Boolean);

interface FieldsProps {
  one: One;
  draft: Draft;
  disabled: boolean;
  onChange: (draft: Draft) => void;
}

function Fields({ one, draft: { chosen, words }, disabled, onChange }: FieldsProps) {
  const { t } = useTranslation();
  const id = useId();
  const nameOf = useAnswerName(one);
  const options = optionsOf(one);
  const several = one.kind === "multiple";
  const prompt = t(options.length ? "question.other" : "question.words");

  function choose(label: string) {
    const toggled = chosen.includes(label) ? chosen.filter((other) => other !== label) : [...chosen, label];
    onChange(several ? { chosen: toggled, words } : { chosen: [label], words: "" });
  }

  return (
    <fieldset disabled={disabled} className="min-w-0">
      <legend className="wrap-anywhere mb-1.5 whitespace-pre-line font-medium text-base">
        {one.text} {several && <span className="font-normal text-muted text-sm">{t("question.several")}</span>}
      </legend>
      <div className="wrap-anywhere divide-y overflow-hidden rounded-lg border bg-surface empty:hidden">
        {options.map(({ label, description }, index) => (
          <Choice
            key={label}
            type={several ? "checkbox" : "radio"}
            name={id}
            checked={chosen.includes(label)}
            onChange={() => choose(label)}
          >
            <span className="shrink-0 text-muted tabular-nums">{index + 1}</span>
            <Explained name={nameOf(label)} text={description} />
          </Choice>
        ))}
        {(!disabled || words) && (
          <textarea
            aria-label={prompt}
            placeholder={prompt}
            rows={options.length ? 1 : 2}
            value={words}
            onChange={({ target }) => onChange({ chosen: several ? chosen : [], words: target.value })}
            className="field-sizing-content block max-h-40 min-h-10 w-full resize-none rounded-lg px-3 py-2.5 -outline-offset-2 max-md:text-lg"
          />
        )}
      </div>
    </fieldset>
  );
}

export function PendingQuestion({ question }: { question: Question }) {
  const { t } = useTranslation();
  const mine = useMaySettle(question);
  const drafts = useDrafts();
  const action = useAction();
  const parts = question.questions.map((one, index) => {
    const key = `${question.id} ${index}`;
    return { key, one, draft: drafts[key] ?? draftOf(one, question.answers[index]) };
  });
  const answers = parts.map(({ draft }) => answerOf(draft));
  const done = answers.filter((answer) => answer.length).length;
  return (
    <Frame ask={question} icon={CircleHelp} tone="calm" title={t(parts.length > 1 ? "question.many" : "question.one")}>
      {parts.map(({ key, ...part }) => (
        <Fields key={key} {...part} disabled={!mine} onChange={(draft) => useDrafts.setState({ [key]: draft })} />
      ))}
      {mine && (
        <div className="flex items-center gap-3">
          <Button
            small
            look="primary"
            disabled={done < parts.length}
            busy={action.isPending}
            onClick={() => action.mutate(() => settle(question, { answers }))}
          >
            {t("question.send")}
          </Button>
          {parts.length > 1 && <span className="text-muted">{t("question.done", { done, of: parts.length })}</span>}
        </div>
      )}
    </Frame>
  );
}

function Answer({ one, answer }: { one: One; answer?: string[] }) {
  const { t } = useTranslation();
  const nameOf = useAnswerName(one);
  return (
    <div className="wrap-anywhere whitespace-pre-line">
      <dt className="text-muted">{one.text}</dt>
      <dd>{answer?.map(nameOf).join(" · ") ?? t("question.unanswered")}</dd>
    </div>
  );
}

export function Answers({ question: { questions, answers } }: { question: Question }) {
  return (
    <dl className="flex flex-col gap-1.5 rounded-lg bg-sunken px-3 py-2">
      {questions.map((one, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: questions have no id, and never move
        <Answer key={index} one={one} answer={answers[index]} />
      ))}
    </dl>
  );
}
