import { File, Film } from "lucide-react";
import { videoType } from "./kinds";

export function FileIcon({ name }: { name: string }) {
  const Icon = videoType(name) ? Film : File;
  return (
    <span className="grid size-10 shrink-0 place-items-center rounded-md bg-tint text-link">
      <Icon className="size-5" />
    </span>
  );
}
