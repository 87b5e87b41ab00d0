import { useQuery } from "@tanstack/react-query";
import { FileQuestion } from "lucide-react";
import { useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { Attachment } from "@/api/types";
import { Bench } from "@/chats/Bench";
import { Scroller } from "@/ui/Scroller";
import { Empty, Loaded } from "@/ui/States";
import { DownloadLink } from "./Actions";
import { MEGABYTE, sizeText, urlOf, videoType } from "./kinds";

const MOST_TEXT = MEGABYTE;

function useContent<T>({ id }: Attachment, read: (content: Blob) => Promise<T>) {
  return useQuery({
    queryKey: ["attachment", id],
    queryFn: ({ signal }) => api.download(`/attachments/${id}`, signal).then(read),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
}

function NoPreview({ text }: { text: string }) {
  const { t } = useTranslation();
  return <Empty icon={FileQuestion} title={t("files.noPreview")} text={text} />;
}

function Player({ content }: { content: Blob }) {
  const { t } = useTranslation();
  const [src, setSrc] = useState<string>();
  const [failed, setFailed] = useState(false);
  useEffect(() => {
    const url = URL.createObjectURL(content);
    setSrc(url);
    return () => URL.revokeObjectURL(url);
  }, [content]);
  if (failed) return <NoPreview text={t("files.unplayable")} />;
  // biome-ignore lint/a11y/useMediaCaption: an uploaded video comes with none
  return <video src={src} controls playsInline onError={() => setFailed(true)} className="m-4 min-h-0 rounded-lg" />;
}

/** Played from memory, since the download has neither a video's type nor the ranges that seeking needs. */
function Video({ file }: { file: Attachment }) {
  const video = useContent(file, async (content) => new Blob([content], { type: videoType(file.name) }));
  return <Loaded query={video}>{(content) => <Player content={content} />}</Loaded>;
}

/** HTML and SVG are shown here too, as their source. */
function Text({ file }: { file: Attachment }) {
  const { t } = useTranslation();
  return (
    <Loaded query={useContent(file, (content) => content.text())}>
      {(text) =>
        text.includes("\0") ? (
          <NoPreview text={t("files.notText")} />
        ) : (
          <Scroller className="flex-1">
            <pre className="code wrap-anywhere whitespace-pre-wrap p-4">{text}</pre>
          </Scroller>
        )
      }
    </Loaded>
  );
}

function Content({ file }: { file: Attachment }) {
  const { t } = useTranslation();
  if (file.image) {
    return (
      <Scroller className="flex-1 p-4">
        <img src={urlOf(file, "preview")} alt={file.name} className="mx-auto rounded-lg border" />
      </Scroller>
    );
  }
  if (videoType(file.name)) return <Video file={file} />;
  if (file.size > MOST_TEXT) return <NoPreview text={t("files.tooLong", { size: sizeText(MOST_TEXT) })} />;
  return <Text file={file} />;
}

export function FileBench({ file }: { file: Attachment }) {
  const heading = (
    <>
      <div className="min-w-0 flex-1">
        <h2 title={file.name} className="truncate font-semibold">
          {file.name}
        </h2>
        <p className="text-muted text-xs">{sizeText(file.size)}</p>
      </div>
      <DownloadLink file={file} />
    </>
  );
  return (
    <Bench heading={heading}>
      <Content file={file} />
    </Bench>
  );
}
