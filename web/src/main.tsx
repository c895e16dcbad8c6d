import { type JSX, render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { act, useLive, useRead } from "./api";
import type { Granted } from "./api.gen";
import icon from "./icon.svg?no-inline";
import { Code } from "./pages/code";
import { Governor } from "./pages/governor";
import { Handover } from "./pages/handover";
import { Jobs } from "./pages/jobs";
import { Memory } from "./pages/memory";
import { Overview } from "./pages/overview";
import { Projects } from "./pages/projects";
import { Usage } from "./pages/usage";
import { Button, Choice, Note } from "./parts";
import { current, link, near, token, usePlace } from "./place";
import "./style.css";

const PAGES = { Projects, Overview, Usage, Governor, Code, Memory, Handover, Jobs };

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

/** Without a project there is only the list of them. */
function Navigation({ project, title }: { project?: string; title: string }): JSX.Element {
  const names = project ? Object.keys(PAGES) : ["Projects"];
  return (
    <nav aria-label="Pages">
      {names.map((name) => (
        <a
          key={name}
          href={link({ project, page: name.toLowerCase() })}
          aria-current={name === title ? "page" : undefined}
        >
          {name}
        </a>
      ))}
    </nav>
  );
}

function Site({ granted }: { granted: Granted }): JSX.Element {
  const place = current();
  const project = granted.projects.find(({ key }) => key === place.project) ?? granted.projects[0];
  const named = Object.entries(PAGES).find(([name]) => name.toLowerCase() === place.page && place.project);
  const [title, Page] = named ?? ["Projects", Projects];
  const isLive = useLive(place.project);
  useEffect(() => {
    document.title = `${title} · wolfd`;
  }, [title]);
  const open = (key: string): void =>
    location.assign(link({ project: key, page: title === "Projects" ? "overview" : place.page }));
  return (
    <>
      <header class="side">
        <span class="brand">
          <img src={icon} alt="" width={22} height={22} />
          wolfd
        </span>
        {project && (
          <Choice
            label="Project"
            value={project.key}
            options={granted.projects.map(({ key, name }) => [key, name])}
            onChange={open}
          />
        )}
        <Navigation project={project?.key} title={title} />
        <div class="foot">
          <span class={`state ${isLive ? "good" : "warn"}`} role="status">
            {isLive ? "Live" : "Reconnecting…"}
          </span>
          <ThemeSwitch />
        </div>
      </header>
      <main>
        <h1>
          {title}
          {title !== "Projects" && <small>{project?.name}</small>}
        </h1>
        <Page key={`${title} ${place.project}`} mayReview={granted.may_review} />
      </main>
    </>
  );
}

function App(): JSX.Element {
  usePlace();
  const granted = useRead("access", {}, ["events"], true);
  if (granted.value) return <Site granted={granted.value} />;
  return (
    <main class="alone">
      {granted.error && <h1>wolfd</h1>}
      <Note text={granted.error} kind="problem" />
      {granted.error && current().project && <a href={link({})}>All projects</a>}
    </main>
  );
}

/** This link was on a command line, where others could read its token. */
async function swapToken(): Promise<void> {
  history.replaceState(null, "", near({ once: undefined }));
  try {
    sessionStorage.setItem("token", await act("access/renew", {}));
  } catch {
    // The first read fails in the same way, and shows why.
  }
}

token();
if (current().once) await swapToken();
render(<App />, document.body);
