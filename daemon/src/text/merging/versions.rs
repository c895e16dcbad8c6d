//! The three versions that a merge starts from, and what it ends with.

#[derive(Clone, Copy, Debug)]
pub struct Versions<T> {
    pub base: T,
    pub ours: T,
    pub theirs: T,
}

#[derive(Debug, Default, PartialEq)]
pub struct Merged {
    /// With git's markers around each conflict.
    pub text: String,
    pub conflicts: usize,
    /// What the person who merges should know.
    pub notes: Vec<String>,
}

impl<T> Versions<T> {
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Versions<U> {
        Versions {
            base: change(self.base),
            ours: change(self.ours),
            theirs: change(self.theirs),
        }
    }

    pub fn try_map<U, E>(self, mut change: impl FnMut(T) -> Result<U, E>) -> Result<Versions<U>, E> {
        Ok(Versions {
            base: change(self.base)?,
            ours: change(self.ours)?,
            theirs: change(self.theirs)?,
        })
    }

    pub fn as_ref(&self) -> Versions<&T> {
        Versions {
            base: &self.base,
            ours: &self.ours,
            theirs: &self.theirs,
        }
    }
}

impl<T: PartialEq> Versions<T> {
    /// The version that a side has changed. `None` if both have, in different ways.
    pub fn settle(self) -> Option<T> {
        if self.ours == self.base {
            Some(self.theirs)
        } else if self.theirs == self.base || self.theirs == self.ours {
            Some(self.ours)
        } else {
            None
        }
    }
}

/// Each side is whole lines, or empty.
pub fn conflict(ours: &str, theirs: &str) -> String {
    format!("<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_change_wins_and_two_different_ones_do_not_settle() {
        let settle = |ours, theirs| Versions { base: 0, ours, theirs }.settle();
        assert_eq!([settle(0, 1), settle(1, 0), settle(1, 1)], [Some(1); 3]);
        assert_eq!(settle(1, 2), None);
    }
}
