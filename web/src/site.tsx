// What surrounds every page: the choice of project, the navigation, and whether what is shown is live.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useLive } from "./api";
import type { Granted, Choice as Project } from "./api.gen";
import { type Connection, useConnection } from "./connection";
import icon from "./icon.svg?no-inline";
import { Code } from "./pages/code";
import { Governor } from "./pages/governor";
import { Handover } from "./pages/handover";
import { Jobs } from "./pages/jobs";
import { Memory } from "./pages/memory";
import { Overview } from "./pages/overview";
import { Projects } from "./pages/projects";
import { Usage } from "./pages/usage";
import { Button, Choice, focusIfLost, Note } from "./parts";
import { current, link } from "./place";
import { lendToken } from "./token";

const PAGES = { Projects, Overview, Usage, Governor, Code, Memory, Handover, Jobs };
type Title = keyof typeof PAGES;
const TITLES = Object.keys(PAGES) as Title[];
/** The pages that can be about all projects at once. */
const OF_ALL: Title[] = ["Projects", "Usage"];

const CUT_OFF = {
  answering: undefined,
  away: "The daemon does not answer, so this page may be out of date. `wolfctl daemon start` starts it.",
  revoked: "This link no longer works, so this page may be out of date. Run `wolfctl dashboard` for a new one.",
};
const GONE =
  "This link's project has been moved or removed, or the link does not open it. " +
  "A moved project is listed again once an agent or `wolfctl status` has run in its new folder.";

function ThemeSwitch(): JSX.Element {
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const [theme, setTheme] = useState(localStorage.getItem("theme") ?? usual);
  const other = theme === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  const choose = (): void => {
    localStorage.setItem("theme", other);
    setTheme(other);
  };
  return <Button label={`Use ${other} theme`} onClick={choose} />;
}

function Liveness({ connection, isLive }: { connection: Connection; isLive?: boolean }): JSX.Element {
  const describe = (): [text: string, tone: string] => {
    if (connection === "away") return ["Reconnecting…", "warn"];
    if (connection === "revoked") return ["Link revoked", "warn"];
    return isLive ? ["Live", "good"] : ["Connecting…", ""];
  };
  const [text, tone] = describe();
  return (
    <span class={`state ${tone}`} role="status">
      {text}
    </span>
  );
}

interface PlaceProps {
  projects: Project[];
  /** Absent on a page about all projects. */
  project?: Project;
  title: Title;
}

function ProjectChoice({ projects, project, title }: PlaceProps): JSX.Element {
  const open = (key: string): void => {
    const { range, since, until } = current();
    const page = title.toLowerCase();
    if (key)
      location.assign(link({ project: key, page: title === "Projects" ? "overview" : page, range, since, until }));
    else location.assign(link({ page: OF_ALL.includes(title) ? page : "projects", range, since, until }));
  };
  const options = projects.map(({ key, name }): [string, string] => [key, name]);
  return (
    <Choice label="Project" value={project?.key ?? ""} options={[["", "All projects"], ...options]} onChange={open} />
  );
}

function Navigation({ project, title }: Omit<PlaceProps, "projects">): JSX.Element {
  return (
    <nav aria-label="Pages">
      {(project ? TITLES : OF_ALL).map((name) => (
        <a
          key={name}
          href={link({ project: project?.key, page: name.toLowerCase() })}
          aria-current={name === title ? "page" : undefined}
        >
          {name}
        </a>
      ))}
    </nav>
  );
}

export function Site({ granted }: { granted: Granted }): JSX.Element {
  const { projects } = granted;
  const place = current();
  const project = projects.find(({ key }) => key === place.project);
  const title = (place.project ? TITLES : OF_ALL).find((name) => name.toLowerCase() === place.page) ?? "Projects";
  const Page = PAGES[title];
  // The page of a project that has gone stays, since a person may have typed something into it.
  const isGone = Boolean(place.project) && !project;
  const connection = useConnection();
  const isLive = useLive(project?.key);
  useEffect(() => {
    document.title = `${title} · wolfd`;
  }, [title]);
  const main = useRef<HTMLElement>(null);
  const firstPlace = useRef(location.hash);
  useEffect(() => {
    // The link that was followed may have gone with the old view.
    if (location.hash !== firstPlace.current) focusIfLost(main.current);
  }, [location.hash]);
  useEffect(() => {
    lendToken(
      granted.may_review,
      (wanted) => connection === "answering" && (!wanted || projects.some(({ key }) => key === wanted)),
    );
  }, [connection, granted]);
  return (
    <>
      <header class="side">
        <span class="brand">
          <img src={icon} alt="" width={22} height={22} />
          wolfd
        </span>
        <ProjectChoice projects={projects} project={project} title={title} />
        <Navigation project={project} title={title} />
        <div class="foot">
          <Liveness connection={connection} isLive={isLive} />
          <ThemeSwitch />
        </div>
      </header>
      <main ref={main}>
        <h1>
          {title}
          {title !== "Projects" && <small>{place.project ? project?.name : "All projects"}</small>}
        </h1>
        <Note text={CUT_OFF[connection] ?? (isGone ? GONE : undefined)} kind="problem" />
        <Page key={`${title} ${place.project}`} mayReview={granted.may_review} seesAll={granted.sees_all} />
      </main>
    </>
  );
}
