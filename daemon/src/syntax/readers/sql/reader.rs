//! The state of the walk.

use crate::syntax::collector::Collector;
use crate::syntax::readers::lines::Lines;

pub struct Reader<'c, 't> {
    pub out: &'c mut Collector<'t>,
    pub lines: Lines,
}
