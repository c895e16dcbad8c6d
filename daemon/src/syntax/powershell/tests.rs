use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::restate;

fn assert_restated(cases: &[(&str, &str)]) {
    for (script, in_bash) in cases {
        assert_eq!(restate(script).in_bash, *in_bash, "{script}");
    }
}

#[test]
fn a_program_keeps_its_arguments_and_loses_its_ending() {
    assert_restated(&[
        (r"Git.EXE diff -- src\a.rs 2>&1", "git diff -- src/a.rs 2>&1"),
        (
            r"& 'C:\Program Files\nodejs\npm.cmd' test",
            "'C:/Program Files/nodejs/npm' test",
        ),
        (
            r#"rg -n '\bit''s\b' "a`tb" *> $NULL"#,
            "rg -n '\\bit'\\''s\\b' 'a\tb' &>/dev/null",
        ),
        (
            "cargo test `\r\n  --all # why\r\ngit status",
            "cargo test --all ; git status",
        ),
        ("$env:CI = '1'; cd web && npm i", "CI=1 ; cd web && npm i"),
        (
            r#"cmd /c "npm install x" | Out-Null"#,
            "( npm install x ) | cat >/dev/null",
        ),
        ("git commit -m @'\r\nIt's; done\r\n'@", r"git commit -m 'It'\''s; done'"),
    ]);
}

#[test]
fn a_cmdlet_that_prints_becomes_the_command_that_prints_the_same() {
    assert_restated(&[
        (
            r"Get-Content -Raw -LiteralPath .\a.rs, b.rs -Encoding UTF8",
            "cat ./a.rs b.rs",
        ),
        ("gc a.rs -Tot 38", "head -n 38 a.rs"),
        ("type a.rs | select -Skip 240 -First 100", "cat a.rs | sed -n 241,340p"),
        ("npm test 2>&1 |\n Select-Object -Last 20", "npm test 2>&1 | tail -n 20"),
        (
            r"Select-String -Path src\*.py -Pattern 'a|b'",
            "grep -e 'a|b' -Hn 'src/*.py'",
        ),
        ("sls TODO a.md -Context 2,4", "grep -e TODO -Hn -C 2 a.md"),
        ("Get-ChildItem src -Recurse -Name", "find src"),
        ("gci -r -File | Select-Object -ExpandProperty FullName", "find"),
        ("ls -R", "ls -l"),
        ("Get-Content a.log -Wait", "Get-Content a.log -Wait"),
    ]);
}

#[test]
fn a_cmdlet_that_writes_becomes_the_command_that_writes_the_same() {
    assert_restated(&[
        (
            r"Set-Content -Value 'eval(x)' src\a.js",
            "printf %s 'eval(x)' > src/a.js",
        ),
        (
            "@\"\na\nb\n\"@ | Out-File -Append -FilePath a.txt",
            "echo 'a\nb' | cat >> a.txt",
        ),
        ("'x'>a.txt", "echo x > a.txt"),
        ("Remove-Item dist -Recurse -Force -Confirm:$false", "rm -rf dist"),
        ("Remove-Item dist -WhatIf", "Remove-Item dist -WhatIf"),
        ("copy -Destination b a", "cp a b"),
        ("New-Item -ItemType Directory -Force out", "mkdir out"),
    ]);
    assert_eq!(restate("del -r dist").cmdlets, [["Remove-Item", "-r", "dist"]]);
}

#[test]
fn a_parameter_that_changes_no_path_hides_no_change() {
    assert_restated(&[
        (
            "Remove-Item dist -Recurse -Force -Exclude .keep -Verbose",
            "rm -rf dist",
        ),
        (
            "New-Item -Path src -Name a.py -Value x -Force",
            "printf %s x > src/a.py",
        ),
        (r"Rename-Item src\a.py b.py -PassThru", "mv src/a.py src/b.py"),
    ]);
}

#[test]
fn a_listing_hands_its_files_to_the_next_stage() {
    assert_restated(&[
        (
            "gci src -r -Filter *.py | sls needle | select -First 9",
            "grep -e needle -rHn src | head -n 9",
        ),
        ("Get-ChildItem build | Remove-Item -Recurse", "rm -r build/*"),
    ]);
}

#[test]
fn a_launcher_is_read_as_what_it_runs() {
    assert_restated(&[
        (
            r#"cmd /C "RD /S/Q build & del /q a.md""#,
            "( rm -rf build ; rm -f a.md )",
        ),
        (
            "powershell.exe -ExecutionPolicy Bypass Remove-Item build -Rec",
            "( rm -r build )",
        ),
        (
            "Start-Process npm -ArgumentList 'run','build' -Wait",
            "( npm run build )",
        ),
        ("iex 'npm.ps1 install'", "( npm install )"),
        ("[string[]]$a, $b = npm ls", "if [[ 1 ]]; then npm ls; fi"),
    ]);
}

#[test]
fn commands_in_brackets_are_found_and_have_no_order() {
    assert_restated(&[
        (
            "if(Test-Path a){ git push -f }else{exit 1}",
            "if [[ 1 ]]; then Test-Path a ; git push -f; fi",
        ),
        ("$log = git log; $log[0]", "if [[ 1 ]]; then git log; fi"),
        ("[pscustomobject]@{ rm = 1 }; ls", "if [[ 1 ]]; then ls -l; fi"),
        (
            "gc (Join-Path a b)",
            "if [[ 1 ]]; then Join-Path a b ; cat '$unknown'; fi",
        ),
    ]);
}

#[test]
fn brackets_without_end_do_not_overflow_the_stack() {
    assert!(
        restate(&format!("npm i; {}", "(".repeat(20_000)))
            .in_bash
            .contains("npm i")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_read_to_its_end(junk in r#"[a$@'"`(){}|&;,<>#\n\r é=*2-]{0,40}"#) {
        let script = format!("git status\n{junk}");
        prop_assert!(restate(&script).in_bash.contains("git status"));
    }
}
