//! What a command family has to know in order to cut its output.

use super::brief::Brief;
use super::family::Family;
use super::whole::Whole;

/// Each family's `Query`, which is what one command asked for, implements this.
pub trait Condenser {
    fn family(&self) -> Family;

    /// Why this output was asked for on purpose and must not be cut.
    fn must_pass_whole(&self, output: &str) -> Option<Whole>;

    /// The output with its bulk cut. `None` if any of it is not understood.
    fn condense(&self, output: &str) -> Option<String>;

    /// A summary for when the agent would show only a preview. `None` if any of it is not understood.
    fn brief(&self, output: &str) -> Option<Brief>;

    /// A preview is no more whole than a summary, so some reasons against a cut are none against a summary.
    fn allows_brief_despite(&self, _reason: &Whole) -> bool {
        false
    }
}
