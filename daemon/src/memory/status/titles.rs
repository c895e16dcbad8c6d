//! What a heading of `STATUS.md` says about its section, as people write headings.

use crate::text::regex;

/// A title or a part of one that names what comes next. It is matched in lower case, on words alone.
const NEXT: &str = r"(?x)
    ^(?: (?:the|our|my|immediate|recommended|suggested|possible|planned|concrete|exact|current)\x20 )*
      next (?: $ | \x20 (?: (?:[a-z]+\x20)? (?:step|action|task|phase|quest|milestone|sprint|goal|move|thing|item)s? $
                         | (?: steps? | actions? | tasks? | phases? | quests? | milestones? | sprints? | goals? | up
                             | sessions? | priorit(?:y|ies) | work | time | days? | weeks? | release | iteration
                             | focus | stage | to\x20?dos? | is | for | in\x20line ) (?:$|\x20) ) )
    | (?:^|\x20) (?:up|whats|what\x20is|what|comes|coming|do|doing|on|go) \x20next$
    | (?:^|\x20) next\x20steps? (?:$|\x20)
    | ^(?:nextsteps?|(?:resume|start|continue)\x20(?:from\x20)?here)$";
/// The same in other languages. A word that also means "near" or "following" needs its noun, or stands alone.
const NEXT_ABROAD: &str = r"(?x)
    ^(?:(?:l[aeo]s?|os?|as?|die|der|i|il|de)\x20)?
      (?: pr[oó]xim[oa]s? | siguientes? | prochaine?s? | n(?:ä|ae)chste[nrs]? | prossim[aeio] | volgende | nästa
        | næste | neste | seuraav[a-z]+ | nast[eę]pn[aey] | kolejn[aey] | dal[sš][ií] | urm[aă]t[a-z]+ | sonraki
        | s[ıi]radaki | következő | следующ[а-я]+ | наступн[а-яії]+ | далее | дальше | 다음 ) (?:$|\x20[^\x20]+$)
    | ^(?: a\x20seguir | [aà]\x20suivre | als\x20nächstes | что\x20дальше )$
    | (?:pr[oó]xim[oa]s?\x20(?:pass?os?|fase|etapa)) | (?:^|\x20)(?:suivantes?|selanjutnya|berikutnya|seterusnya)$
    | 下一?步 | 下一?[个個]?[阶階]段 | 接下[来來] | [后後][续續](?:[计計][划劃]|步[骤驟]|工作)
    | 次の(?:ステップ|フェーズ|作業|タスク|アクション|予定|一手) | 次に?やること | 次回 | 今後 | 다음단계
    | tiếp\x20theo | ถัดไป | التالية | הבאים?$ | अगल[ाे]";
const TO_DO: &str = r"(?x)
    ^(?: to\x20?dos? (?:\x20list)? | upcoming | remaining | pending | outstanding | follow\x20?ups? | action\x20items
       | open\x20(?:tasks|items) | whats\x20left | (?:still|left)\x20to\x20do | pendientes? | pend[eê]ncias
       | pendentes? | [aà]\x20fa(?:zer|ire) | da\x20fare | por\x20hacer | offene?\x20(?:punkte|aufgaben) )
     (?:\x20(?:work|tasks|items|steps))?$
    | 待[办辦] | 残タスク | ^やること | 할\x20일";
const DONE: &str = r"(?x)
    ^(?: (?:all|already|recently|was|now|whats|work)\x20 )?
     (?: done | completed? | finished | shipped | merged | closed | resolved | archived? | obsolete | superseded
       | cancell?ed | old | previous | history | conclu[ií]d[oa]s? | feito | hecho | completad[oa]s? | termin[eé]e?s?
       | fait | erledigt | abgeschlossen | fatto | concluso | completato | selesai | готово | сделано | выполнено
       | 已?完成 | 完了(?:済み)? | 완료 )
     (?: \x20(?:work|tasks|items|today|yesterday|earlier|already|(?:on|in)(?:\x20[a-z]+)?
              |(?:this|last)\x20(?:session|week|month|sprint|time|night)) )?$";
/// What came next at some earlier time.
const FORMERLY_NEXT: &str = r"(?x)
    ^(?: previous | prior | old | older | earlier | former | past | completed | finished | archived | superseded )
     (?:\x20[a-z]+)? \x20(?:next|to\x20?dos?) (?:$|\x20)";
/// These name a section of finished work, but after "Next:" they name the work.
const ALSO_TASKS: [&str; 2] = ["archive", "history"];
/// What else people put a rocket on.
const LAUNCHING: &str = "deploy|launch|release|start|install|setup|run|feature|usage|perf|prod|stack|status|nextjs";

/// The surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Next,
    ToDo,
    /// It has the template's rocket, and words that we do not know.
    PerhapsNext,
    Done,
    Other,
}

pub fn subject_of(title: &str) -> Subject {
    let parts = parts_of(title);
    let has = |pattern: &regex::Regex| parts.iter().any(|part| pattern.is_match(part));
    let is_next = has(regex!(NEXT)) || has(regex!(NEXT_ABROAD));
    let is_to_do = has(regex!(TO_DO));
    let is_done = if is_next || is_to_do {
        is_marked_as_done(title)
    } else {
        has_done_part(title)
    };
    if is_done || has(regex!(FORMERLY_NEXT)) || is_ticked_off(title) {
        Subject::Done
    } else if is_next {
        Subject::Next
    } else if is_to_do {
        Subject::ToDo
    } else if title.contains('🚀') && !has(regex!(LAUNCHING)) {
        Subject::PerhapsNext
    } else {
        Subject::Other
    }
}

fn has_done_part(text: &str) -> bool {
    parts_of(text).iter().any(|part| is_done(part))
}

fn is_done(part: &str) -> bool {
    regex!(DONE).is_match(part)
}

/// For a title about open work. After a colon or a dash it may name that work, in any words.
fn is_marked_as_done(title: &str) -> bool {
    let title = without_partial_progress(&title.to_lowercase());
    let mut stretches = regex!(r"[:：—–]| --? ").split(&title);
    let is_verdict = |stretch: &str| {
        let words = plain_words(stretch);
        let mut remarks = stretch.split(['(', '[', '（']).skip(1);
        is_done(&words) && !ALSO_TASKS.contains(&words.as_str()) || remarks.any(has_done_part)
    };
    stretches.next().is_some_and(has_done_part) || stretches.any(is_verdict)
}

/// "1/3 done", "50% complete" and "(2 done" say that work is left. "3/3 done" does not.
fn without_partial_progress(title: &str) -> String {
    let progress =
        regex!(r"(?:([0-9]+) ?(?:%|(?:/|of) ?([0-9]+))|\([0-9]+) *(?:done|complete|finished|shipped|已?完成)");
    let unless_whole = |found: &regex::Captures| {
        let whole = found.get(2).map_or("100", |total| total.as_str());
        let is_whole = found.get(1).is_some_and(|count| count.as_str() == whole);
        if is_whole { "(done)(" } else { "(partly " }
    };
    progress.replace_all(title, unless_whole).into_owned()
}

/// For a line under a heading, where a tick is no ornament.
pub fn is_finished_item(line: &str) -> bool {
    let has_tick = regex!(r"^[*+|0-9.) -]*[✅✔✓☑]|^(?:[-*+]|[0-9]+[.)]) .*[✅✔✓☑]\x{fe0f}?$").is_match(line);
    has_tick || is_ticked_off(line)
}

/// A tick before a title is often only an ornament.
fn is_ticked_off(line: &str) -> bool {
    let is_struck_or_checked = regex!(r"^[#*+0-9. -]*(?:~~.*~~[ *]*$|\[[xX]\])").is_match(line);
    is_struck_or_checked || (line.starts_with('#') && line.trim_end_matches([' ', '*', '#']).ends_with(['✅', '✓']))
}

/// Each in lower case and as plain words, so `2. **TODO / What's next**` has "todo" and "whats next".
fn parts_of(title: &str) -> Vec<String> {
    let title = title.to_lowercase();
    // `Next.js` and `next/image` are names, and `Next 15` is a version.
    let title = regex!(r"next(?:[. ]?js|/(?:image|link|font|router|navigation|server)| v?[0-9.]+ *(?:$|\())")
        .replace_all(&title, "nextjs (");
    let title = title.replace(['\'', '’'], "");
    let parts = regex!(r"[()\[\]:/|,&+—–·→（）：、]| - | -- | and ").split(&title);
    parts.map(plain_words).collect()
}

fn plain_words(part: &str) -> String {
    let is_separator = |c: char| (c.is_ascii() || !is_script(c)) && !c.is_alphabetic();
    let words: Vec<&str> = part.split(is_separator).filter(|word| !word.is_empty()).collect();
    let is_numbering = |word: &str| ["i", "ii", "iii", "iv", "v", "vi", "b", "c", "d", "e"].contains(&word);
    match words.as_slice() {
        [first, rest @ ..] if is_numbering(first) => rest.join(" "),
        all => all.join(" "),
    }
}

/// Below the signs and the emoji, where accents and vowel marks belong to their word.
fn is_script(c: char) -> bool {
    ('\u{300}'..'\u{2000}').contains(&c)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_all(subject: Subject, titles: &str) {
        let wrong = titles
            .split(';')
            .map(str::trim)
            .filter(|title| subject_of(&format!("## {title}")) != subject);
        assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn the_next_section_goes_by_many_titles() {
        assert_all(
            Subject::Next,
            "Next; NEXT_STEPS; 2. Next steps; IV) Next; 🚀 Next phase; ➡️ **Up next**; :rocket: Next; What's next?;
            What’s Next; What to do next; TODO / Next; Now & next; Next: complete the import; ✅ Next steps;
            Next 3 steps; Next session (start here); Immediate next steps; Next major milestone;
            Next steps (once the import is done); Next steps for the Next.js upgrade; Phase 4 — next;
            Próximos passos; 🚀 Próxima fase; Siguientes pasos; Prochaines étapes; Nächste Schritte; Prossimi passi;
            Следующие шаги; 三、下一步计划; 次のステップ; 다음 단계; Langkah selanjutnya; Bước tiếp theo",
        );
        assert_all(Subject::ToDo, "TODO; To-do list; 📋 Remaining work; 待办事项");
        assert_all(Subject::PerhapsNext, "🚀 Järgmine etapp");
    }

    #[test]
    fn a_title_that_only_looks_like_it_is_not_the_next_section() {
        assert_all(
            Subject::Done,
            "Next.js upgrade (done); 🚀 Next phase — DONE 2026-03-01; ~~Next steps~~; Next steps ✅; ✅ Done;
            [x] Next phase; 下一步（已完成）; 🚀 Shipped",
        );
        assert_all(
            Subject::Other,
            "Next.js upgrade; NextAuth; next-intl setup; Nextcloud sync; Next 15 migration; Next 15; next/image;
            Next JS; Moving to Next; Next button; Next-gen parser; Context; 🚀 Deployment; 🚀 Quick start; Todo app",
        );
    }

    #[test]
    fn only_a_verdict_on_the_whole_section_closes_it() {
        assert_all(
            Subject::Next,
            "Next steps (1/3 done); Next steps (50% complete); Next steps: 2 of 5 done; Next steps (2 done, 1 left);
            Next phase: Billing, history and export; Next: Archive; Next: list shipped, closed and open orders",
        );
        assert_all(
            Subject::Done,
            "Previous next steps; Old TODO; Next steps (completed last week); Next steps (3/3 done);
            Next steps (100% completed); Next: importer (done); Archive: next steps; Next steps (archive)",
        );
    }
}
