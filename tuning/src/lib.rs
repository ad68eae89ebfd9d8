//! Search spaces and strategies of bench-suite.
