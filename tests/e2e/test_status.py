"""`status` waits for the first event, and finds a problem only in a session that sent none."""

import json
import time

from playwright.sync_api import expect

from support.agents import Codex
from support.dashboard import Site, chromium, show
from support.logs import START, codex_usage, lines, reply, rollout_row, rollout_start
from support.world import eventually


def now():
    """In the seconds that the rows of a log take. The pauses keep it clear of the file system's coarse clock."""
    time.sleep(0.03)
    moment = time.time() - START.timestamp()
    time.sleep(0.03)
    return moment


def claude_session(world, name, *times, cwd=None):
    rows = [reply(cwd or world.project, f"{name}-{at}", at, session=name) for at in times or [now()]]
    world.write(f".claude/projects/app/{name}.jsonl", lines(rows), root=world.home)


def codex_session(world, name):
    usage = rollout_row("token_usage_record", at := now(), response_id=name, usage=codex_usage(900, 0, 20))
    rows = [*rollout_start(world.project, name, at), usage]
    world.write(f".codex/sessions/2026/rollout-{name}.jsonl", lines(rows), root=world.home)


def verdict(world, **options):
    done = world.ctl("status", "--json", check=False, **options)
    return done.returncode, json.loads(done.stdout)["health"]


WAITING, HEALTHY, PROBLEMS = (0, "waiting"), (0, "healthy"), (1, "problems")


def test_after_init_it_waits_and_claims_no_health(world):
    world.ctl("init", "--agent", "all")
    status, text = world.json("status"), world.ctl("status").stdout
    assert (status["health"], status["problems"], len(status["waiting"])) == ("waiting", [], 5)
    assert text.endswith("Waiting for the first event.\n") and "Trust all and continue" in text
    assert "No problems" not in text and "healthy" not in text.lower()
    assert f"{world.project}: waiting for the first event" in world.ctl("status", "--all").stdout
    world.hook("Stop")
    assert verdict(world) == HEALTHY


def test_a_real_session_that_reaches_no_daemon_is_a_problem_until_one_does(agent):
    world = agent.world
    # Its events go to another home, whose daemon is stopped.
    world.ctl("daemon", "stop", env=(elsewhere := {"WOLF_HOME": str(world.base / "elsewhere")}))
    agent.run([agent.shell("true")], env=elsewhere)
    status = world.json("status", env={"CODEX_HOME": str(world.home / "codex-home")})
    [problem] = status["problems"]
    assert status["events"] == 0 and problem.startswith(f"Hooks for {agent.name} ") and "from session" in problem
    agent.run([agent.shell("true")])
    assert verdict(world) == HEALTHY


def test_codex_with_untrusted_hooks_is_told_to_trust_them(world):
    class Untrusted(Codex):
        def headless(self, prompt, arguments):
            return [self.binary, "exec", prompt]

    world.env["CODEX_HOME"] = str(world.home / "codex-home")
    world.ctl("init", "--agent", "claude", "codex")
    world.hook("Stop")
    assert verdict(world) == HEALTHY
    Untrusted(world).run([])
    [problem] = world.json("status")["problems"]
    assert "codex" in problem and "Trust all and continue" in problem
    assert world.ctl("status", "--all", check=False).returncode == 1


def test_sessions_from_before_init_do_not_count_even_while_they_go_on(world):
    claude_session(world, "ended")
    started = now()
    world.ctl("init")
    claude_session(world, "open", started, now())
    assert verdict(world) == WAITING
    claude_session(world, "new")
    assert verdict(world) == PROBLEMS


def test_an_agent_counts_from_its_own_registration(wolf):
    codex_session(wolf, "unhooked")
    assert verdict(wolf) == WAITING
    wolf.ctl("init", "--agent", "codex")
    assert verdict(wolf) == WAITING
    codex_session(wolf, "hooked")
    [problem] = wolf.json("status")["problems"]
    assert "from session hooked" in problem


def test_sessions_in_a_clone_count_only_once_wolfd_is_set_up_there(world):
    world.ctl("init", "--shared")
    world.commit()
    world.git("clone", "-q", ".", clone := world.base / "clone")
    claude_session(world, "early", cwd=clone)
    world.ctl("init", "--shared", cwd=clone)
    assert verdict(world, cwd=clone) == WAITING
    claude_session(world, "late", cwd=clone)
    assert (verdict(world, cwd=clone), verdict(world)) == (PROBLEMS, WAITING)


def test_hooks_that_stop_arriving_are_found_and_the_next_event_clears_that(wolf):
    wolf.hook("SessionStart", session="heard")
    claude_session(wolf, "heard")
    assert verdict(wolf) == HEALTHY
    claude_session(wolf, "unheard")
    assert verdict(wolf) == PROBLEMS
    wolf.hook("SessionStart", session="mended")
    assert verdict(wolf) == HEALTHY


def test_a_session_whose_events_wait_in_the_spill_is_not_silent(wolf):
    wolf.ctl("daemon", "stop")
    wolf.hook("SessionStart", session="spilled")
    claude_session(wolf, "spilled")
    assert "from session" not in str(wolf.json("status")["problems"])
    wolf.ctl("daemon", "start")
    assert verdict(wolf) == HEALTHY


def test_the_dashboard_waits_too_and_finds_the_silent_session_by_itself(wolf):
    site = Site(wolf)
    with chromium(wolf.home) as browser:
        page = browser.new_page()
        for name in ("projects", "overview"):
            show(page, site, name)
            expect(page.locator("main .state")).to_have_text("Waiting for the first event")
        claude_session(wolf, "unheard")
        eventually(lambda: site.get("status")["health"] == "problems")
        show(page, site, "projects")
        expect(page.locator("main .state")).to_have_text("1 problem")
