import { lazy, Suspense } from "react";
import { useTranslation } from "react-i18next";
import { Boundary } from "@/ui/Boundary";
import { CopyButton } from "@/ui/CopyButton";
import { Scroller } from "@/ui/Scroller";

const Highlighted = lazy(() => import("./Highlighted"));

// Some grammars take quadratic time on a long line.
const worthHighlighting = (code: string) =>
  code.length <= 20_000 && code.split("\n").every((line) => line.length <= 500);

export function CodeBlock({ language, code }: { language: string; code: string }) {
  const { t } = useTranslation();
  return (
    <div className="block-part overflow-hidden rounded-lg border bg-sunken">
      <div className="flex items-center justify-between border-b pr-1 pl-3 text-muted text-xs">
        <span className="truncate">{language || t("markdown.code")}</span>
        <CopyButton text={code} label={t("markdown.copyCode")} />
      </div>
      <Scroller className="max-h-[32rem]">
        <pre className="code w-max px-3 py-2">
          <code>
            <Boundary fallback={code}>
              <Suspense fallback={code}>
                {language && worthHighlighting(code) ? <Highlighted language={language} code={code} /> : code}
              </Suspense>
            </Boundary>
          </code>
        </pre>
      </Scroller>
    </div>
  );
}
