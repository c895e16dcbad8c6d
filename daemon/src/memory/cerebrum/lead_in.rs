//! A heading, a label or a table's head that forbids all that is listed under it.

use crate::text::regex;

/// The words that make a prohibition of an entry under this topic: "never use" for `Never use:`, "never" for `Don'ts`.
pub fn prohibition_in(topic: &str) -> Option<String> {
    let lead_in = regex!(
        r"(?xi) ^[^\p{Alphabetic}]* (?: never | don['’]?ts? | do\x20not | avoid | forbidden | banned | prohibited | bad | wrong
                    | things\x20to\x20avoid | what\x20not\x20to\x20do | anti-?patterns | nunca | proibido | prohibido | 禁止 )
        (?: \x20do | \x20(?<verb> use | run | edit | touch | call | import | commit ) )?
        (?: \x20(?: this | these | the\x20following | commands | patterns ) )? [*_:：\x20]* (?: \| .* )? $"
    );
    let verb = lead_in.captures(topic)?.name("verb");
    Some(format!("Never {}", verb.map_or("", |verb| verb.as_str())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_topic_that_is_nothing_but_a_prohibition_forbids() {
        for topic in ["Don'ts", "**Never do this:**", "❌ Avoid", "Don't | Do"] {
            assert_eq!(prohibition_in(topic).as_deref(), Some("Never "), "{topic}");
        }
        assert_eq!(prohibition_in("Do not run these").as_deref(), Some("Never run"));
        for topic in ["Dos and don'ts", "Never use var", "Avoiding deadlocks", "Do | Don't"] {
            assert_eq!(prohibition_in(topic), None, "{topic}");
        }
    }
}
