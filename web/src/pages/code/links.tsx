// Links to a folder, a file and a definition.
import type { ComponentChildren, JSX } from "preact";
import { revealOpened } from "../../parts";
import { current, link } from "../../place";

export function open(path: string): string {
  return link({
    project: current().project,
    page: "code",
    [path === "" || path.endsWith("/") ? "folder" : "file"]: path,
  });
}

export function name(path: string): string {
  return path.match(/[^/]+\/?$/)?.[0] ?? path;
}

export function Crumbs({ path }: { path: string }): JSX.Element {
  const parts = path.match(/[^/]+\/?/g) ?? [];
  return (
    <p class="crumbs mono">
      <a href={open("")}>project/</a>
      {parts.map((part, at) => (
        <a href={open(parts.slice(0, at + 1).join(""))}>{part}</a>
      ))}
    </p>
  );
}

interface DefinitionLinkProps {
  /** As `wolfctl show` takes it. */
  target: string;
  /** The file that holds it, which opens below it. */
  path: string;
  /** One of its lines, to be marked. */
  line?: number;
  children: ComponentChildren;
}

export function DefinitionLink({ target, path, line, children }: DefinitionLinkProps): JSX.Element {
  const { project, "symbols-sort": order } = current();
  const href = link({
    project,
    page: "code",
    file: path,
    symbol: target,
    line: line?.toString(),
    "symbols-sort": order,
  });
  return (
    <a href={href} onClick={revealOpened}>
      {children}
    </a>
  );
}
