use std::path::Path;

use proptest::prelude::*;

use super::Table;

fn times(text: &str) -> Result<Vec<Option<f64>>, String> {
    let has_time = |keys: &[String]| keys.iter().any(|key| key == "time_ms");
    let table = Table::parse(text, Path::new("t.csv"), has_time).map_err(|it| it.to_string())?;
    let table = table.ok_or("no header")?;
    table.numbers(table.column("time_ms").unwrap()).map_err(|it| it.to_string())
}

#[test]
fn every_way_of_saving_a_table_gives_its_numbers() {
    for text in [
        "case,time_ms\na,1.234\nb,\nc,1250.5\n",
        "sep=;\r\nMy results;\r\n\r\nCase;Time (ms)\r\na;1,234\r\n;\r\nb;\r\nc;1.250,5\r\n",
        "# exported today\ncase\tTIME_MS\n-\tms\na\t1,234\nb\t\nc\t1\u{a0}250,5",
        "case, time ms,\ra, 1.234 ms,\r  \rb, ,\r# again, later\rc, 1.2505e3,\r",
        "```\ncase,time_ms\na,1.234\nb,\ncase,time_ms\nc,\"1,250.5\"\nTotal,1251.734\n```\n",
    ] {
        assert_eq!(times(text), Ok(vec![Some(1.234), None, Some(1250.5)]), "{text}");
    }
}

#[test]
fn three_decimals_are_read_by_what_the_table_shows() {
    assert_eq!(times("case;time_ms\na;1,234\n"), Ok(vec![Some(1.234)]));
    assert_eq!(times("case;time_ms\na;1.234\n"), Ok(vec![Some(1.234)]));
    assert_eq!(times("x\ttime_ms\n0,5\t1,234\n"), Ok(vec![Some(1.234)]));
    assert_eq!(times("time_ms;\n1.234;\n2.000,5;\n"), Ok(vec![Some(1234.0), Some(2000.5)]));
}

#[test]
fn a_case_named_total_stays_and_a_row_of_totals_goes() {
    for (rows, expected) in [
        ("a,,1\nb,,2\ntotal,,4", 3),
        ("sum,1,1\nsum,2,1.1\nsum,3,9", 3),
        ("load,1,2\ncompute,1,3\ntotal,1,5", 3),
        ("a,1,2\na,2,3\nTotal,3,5", 2),
        ("a,0,2\na,1,3\nTotal,1,5", 2),
        ("a,0,2\nb,0,3\nSum,0,5", 2),
    ] {
        assert_eq!(
            times(&format!("case,round,time_ms\n{rows}\n")).unwrap().len(),
            expected,
            "{rows}"
        );
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, expected) in [
        ("case,time_ms\na,\"1,234\"\n", "line 2: it is unclear whether `1,234`"),
        ("case;time_ms\na;2,5\nb;1.234\n", "line 3: it is unclear whether `1.234`"),
        ("Title\r\n\r\ncase,time_ms\r\n\r\na,1,5\r\n", "line 5: the row has 3 cells"),
        ("case,time_ms\n\"a\nb\",1\nc", "line 4: the row ends before the column `time_ms`"),
        ("case,time_ms\na,NaN\n", "line 2: `NaN` in the column `time_ms` is not a number"),
        ("case,time_ms\na,3 us\n", "line 2: `3 us`"),
        ("time_ms,Time (ms)\n1,2\n", "line 1: two columns are named"),
    ] {
        let error = times(text).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn decimal_commas_read_as_decimal_points(values in prop::collection::vec(1u32..9_999_999, 1..9)) {
        let values: Vec<f64> = values.into_iter().map(|it| f64::from(it) / 1e3).collect();
        let rows: String = values.iter().map(|it| format!("a;{it}\n").replace('.', ",")).collect();
        let expected = values.into_iter().map(Some).collect();
        prop_assert_eq!(times(&format!("case;time_ms\n{rows}")), Ok(expected));
    }

    #[test]
    fn no_text_panics(rows in "[a1,;.\"# é\r\n\u{feff}-]{0,40}") {
        let _ = times(&format!("case,time_ms\n{rows}"));
    }
}
