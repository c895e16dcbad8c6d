//! Declaring the keys of a JSON file of settings, each beside its default.

/// An enum that is read from a string in any letter case. The first variant is the default.
macro_rules! choice {
    ($name:ident { $first:ident = $first_word:literal $(, $variant:ident = $($word:literal)|+)* }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[serde(try_from = "String", rename_all = "lowercase")]
        pub enum $name {
            #[default]
            $first,
            $($variant),*
        }

        impl $name {
            pub const WORDS: &'static [&'static str] = &[$first_word $($(, $word)+)*];
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(word: String) -> Result<Self, String> {
                match word.trim().to_lowercase().as_str() {
                    $first_word => Ok(Self::$first),
                    $($($word)|+ => Ok(Self::$variant),)*
                    _ => Err(format!("{word:?} is not one of {}", Self::WORDS.join(", "))),
                }
            }
        }
    };
}

/// A section whose keys are all optional.
macro_rules! section {
    ($name:ident { $($(#[$attribute:meta])* $key:ident: $kind:ty = $default:expr),* $(,)? }) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct $name {
            $($(#[$attribute])* pub $key: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }
    };
}

pub(crate) use {choice, section};
