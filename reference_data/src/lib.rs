//! Published figures and recorded runs of bench-suite.
