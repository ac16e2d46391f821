//! What failure conditions tend to look like.

use faultrank_core::Error;

/// Declares each weight once, for the struct, its default and the list that tuning walks.
macro_rules! prior {
    ($($(#[$doc:meta])* $name:ident = $default:literal,)+) => {
        /// The weights behind [`Posterior`](super::Posterior). Each is from 1e-6 to 1e6.
        ///
        /// A family of predicates shares its weight among its members, and only ratios between
        /// families matter. The defaults were fitted to buggy programs of Codeflaws, and
        /// `benches/labels` has the code that fits them.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Prior {
            $($(#[$doc])* pub $name: f64,)+
        }

        impl Default for Prior {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        impl Prior {
            /// Each weight with its name, for fitting them to other programs.
            pub fn weights_mut(&mut self) -> Vec<(&'static str, &mut f64)> {
                vec![$((stringify!($name), &mut self.$name),)+]
            }
        }
    };
}

prior! {
    /// An input is above a threshold.
    input_threshold = 0.45,
    /// The output is above a threshold.
    output_threshold = 0.58,
    /// An input's absolute value is above a threshold.
    input_size = 0.79,
    /// The output's absolute value is above a threshold.
    output_size = 1.4,
    /// The ratio of two inputs is above a threshold.
    input_ratio = 2.4,
    /// The ratio of the output to an input is above a threshold.
    output_ratio = 1.1,
    /// The product of two inputs is above a threshold.
    input_product = 1.9,
    /// The product of the output and an input is above a threshold.
    output_product = 1.2,
    /// The ratio of two inputs' absolute values is above a threshold.
    input_size_ratio = 1.5,
    /// The ratio of the output's absolute value to an input's is above a threshold.
    output_size_ratio = 1.2,
    /// The inputs are within some distance of the trusted test's.
    input_distance = 0.4,
    /// The output is within some distance of the trusted test's.
    output_distance = 0.84,
    /// An input is negative, or is not positive.
    input_sign = 0.94,
    /// Some input is negative, is zero, or is not positive.
    any_input_sign = 0.52,
    /// The output is negative, is zero, or is not positive.
    output_sign = 2.3,
    /// An input is 0, 1 or equal to another.
    input_equality = 0.85,
    /// An input is the trusted test's.
    trusted_input = 2.7,
    /// The output is the trusted test's.
    trusted_output = 0.75,
    /// The output is one that several tests share.
    repeated_output = 0.96,
    /// The output is below, equal to or above an input.
    output_against_input = 1.6,
    /// An input is below another, or divides it.
    input_against_input = 1.9,
    /// An input is odd, or is a multiple of 2, 3, 4, 5 or 10.
    remainder = 1.3,
    /// An input, or the product of two, does not fit in 32 bits.
    overflow = 1.1,
    /// The odds that the root splits.
    root_splits = 150.0,
    /// The odds that a child of the root splits.
    child_splits = 28.0,
    /// The odds that all of a leaf's tests fail, against all passing.
    all_fail = 0.078,
    /// The odds that 85% of them fail, against all passing.
    most_fail = 0.006,
    /// The odds that half of them fail, against all passing.
    half_fail = 0.018,
    /// The odds that 15% of them fail, against all passing.
    few_fail = 0.11,
}

impl Prior {
    pub(super) fn check(&self) -> Result<(), Error> {
        self.clone().weights_mut().into_iter().try_for_each(|(name, &mut weight)| {
            Error::check_setting(name, weight, "from 1e-6 to 1e6", (1e-6..=1e6).contains(&weight))
        })
    }

    /// Each failure rate that a leaf can have, with its probability.
    pub(super) fn failure_rates(&self) -> [(f64, f64); 5] {
        let mixed = [(0.15, self.few_fail), (0.5, self.half_fail), (0.85, self.most_fail)];
        let odds = [(0.0, 1.0), mixed[0], mixed[1], mixed[2], (1.0, self.all_fail)];
        let total: f64 = odds.iter().map(|(_, odds)| odds).sum();
        odds.map(|(rate, odds)| (rate, odds / total))
    }
}
