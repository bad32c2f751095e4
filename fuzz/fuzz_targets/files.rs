#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| entaildb::internals::fuzz::files(bytes));
