mod claims;
mod coverage;
mod paper;
mod runs;
mod scipy;
mod study;
mod undefined;
