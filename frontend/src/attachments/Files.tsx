import type { Attachment } from "@/api/types";

export function Files({ files = [] }: { files?: Attachment[] }) {
  return files.map(({ id, name }) => (
    <a key={id} href={`/api/v1/attachments/${id}`} className="block text-link">
      {name}
    </a>
  ));
}
