//! Rates per prompt, with 95% intervals. A session is the unit, since its prompts are not independent of each other.

use serde::Serialize;

/// One session.
#[derive(Clone, Copy)]
pub struct Sample {
    pub amount: f64,
    pub prompts: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy)]
pub struct PerPrompt {
    value: f64,
    variance: f64,
    sessions: usize,
}

impl PerPrompt {
    /// The sum of the amounts over that of the prompts. It takes at least two samples.
    pub fn of(samples: &[Sample]) -> Self {
        let count = samples.len() as f64;
        let amount: f64 = samples.iter().map(|sample| sample.amount).sum();
        let prompts: f64 = samples.iter().map(|sample| sample.prompts).sum();
        let value = amount / prompts;
        // The jackknife: how far the rate moves without each session in turn. It allows for one that outweighs the rest.
        let without = |sample: &Sample| (amount - sample.amount) / (prompts - sample.prompts);
        let squares: f64 = samples.iter().map(|sample| (without(sample) - value).powi(2)).sum();
        Self {
            value,
            variance: squares * (count - 1.0) / count,
            sessions: samples.len(),
        }
    }

    pub fn interval(self) -> Interval {
        let interval = around(self.value, self.variance, self.sessions);
        Interval {
            low: interval.low.max(0.0),
            ..interval
        }
    }

    pub fn less(self, other: Self) -> Interval {
        let sessions = self.sessions.min(other.sessions);
        around(self.value - other.value, self.variance + other.variance, sessions)
    }
}

fn around(value: f64, variance: f64, sessions: usize) -> Interval {
    // Close to Student's t from ten sessions on.
    let margin = (1.96 + 2.6 / (sessions - 1) as f64) * variance.sqrt();
    Interval {
        value,
        low: value - margin,
        high: value + margin,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_single_prompts(amounts: impl Iterator<Item = u32>) -> PerPrompt {
        let sample = |amount: u32| Sample {
            amount: amount.into(),
            prompts: 1.0,
        };
        PerPrompt::of(&amounts.map(sample).collect::<Vec<_>>())
    }

    #[test]
    fn with_one_prompt_a_session_it_is_students_interval_of_the_mean() {
        // The standard error of 1 to 20 is 1.323, and t is 2.093.
        let Interval { value, low, high } = of_single_prompts(1..=20).interval();
        assert_eq!(value, 10.5);
        assert!((low - 7.73).abs() < 0.01 && (high - 13.27).abs() < 0.01, "{low} {high}");
    }

    #[test]
    fn a_difference_is_as_uncertain_as_both_of_its_sides() {
        let Interval { value, low, .. } = of_single_prompts(5..=24).less(of_single_prompts(1..=20));
        assert_eq!(value, 4.0);
        assert!((low - 0.08).abs() < 0.01, "{low}");
    }
}
