import type { Element } from "hast";
import { Image, Square, SquareCheck } from "lucide-react";
import { createContext, memo, use, useState } from "react";
import { useTranslation } from "react-i18next";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkBreaks from "remark-breaks";
import remarkCjkFriendly from "remark-cjk-friendly/parseOnly";
import remarkGfm from "remark-gfm";
import { Boundary } from "@/ui/Boundary";
import { Button } from "@/ui/Button";
import { Scroller } from "@/ui/Scroller";
import { CodeBlock } from "./CodeBlock";
import { tooComplex } from "./complexity";
import { sections } from "./lines";
import { type Mentionable, rehypeMentions, remarkEndLinks, remarkNoHtml } from "./plugins";

export const MentionContext = createContext<Mentionable>({ names: [] });

/** Loading an image tells its host that the message was read, and its address may carry data out. */
function RemoteImage({ src, alt }: { src: string; alt: string }) {
  const { t } = useTranslation();
  const [asked, setAsked] = useState<string>();
  if (asked === src) return <img src={src} alt={alt} referrerPolicy="no-referrer" className="max-h-96 rounded-lg" />;
  return (
    <Button
      small
      icon={Image}
      title={src}
      className="max-w-full"
      onClick={(event) => {
        // The image may be the label of a link.
        event.preventDefault();
        setAsked(src);
      }}
    >
      <span className="truncate">
        {[t("markdown.loadImage", { host: new URL(src).host }), alt].filter(Boolean).join(" · ")}
      </span>
    </Button>
  );
}

function TaskMark({ checked }: { checked?: boolean }) {
  const { t } = useTranslation();
  const Icon = checked ? SquareCheck : Square;
  return (
    <Icon
      role="img"
      aria-label={t(checked ? "plan.completed" : "plan.pending")}
      className="-mt-0.5 inline text-muted"
    />
  );
}

const components: Components = {
  a: ({ href, children }) =>
    href ? (
      <a href={href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  img: ({ src, alt = "" }) => (src?.startsWith("http") ? <RemoteImage src={src} alt={alt} /> : alt),
  input: TaskMark,
  table: ({ children }) => (
    <Scroller className="block-part">
      <table>{children}</table>
    </Scroller>
  ),
  pre({ node }) {
    const { properties, children } = (node as Element).children[0] as Element;
    const code = children.map((child) => (child.type === "text" ? child.value : "")).join("");
    const language = String(properties.className ?? "").replace("language-", "");
    return <CodeBlock language={language} code={code.replace(/\n$/, "")} />;
  },
};

/** Only whole web and mail addresses: a relative one would point into this site. */
const safeUrl = (url: string) =>
  /^(https?:\/\/|mailto:)/i.test(url) && URL.canParse(url) ? new URL(url).href : undefined;

const Section = memo(function Section({ text }: { text: string }) {
  const mentionable = use(MentionContext);
  return (
    <ReactMarkdown
      remarkPlugins={[
        [remarkGfm, { singleTilde: false }],
        remarkCjkFriendly,
        remarkBreaks,
        remarkNoHtml,
        remarkEndLinks,
      ]}
      rehypePlugins={[[rehypeMentions, mentionable]]}
      components={components}
      urlTransform={safeUrl}
    >
      {text}
    </ReactMarkdown>
  );
});

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const plain = <p className="whitespace-pre-wrap">{text}</p>;
  return (
    <div className="markdown">
      {tooComplex(text) ? (
        plain
      ) : (
        <Boundary fallback={plain}>
          {sections(text).map((section, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a text only grows at its end
            <Section key={index} text={section} />
          ))}
        </Boundary>
      )}
    </div>
  );
});
