//! Dropped CSV and JSON files, as people save them.

use deltalab::{lab::Lab, rules::Rulebook, upload::Item};
use serde_json::{Value, json};

use crate::support::{attempt, run};

const CLEAN: &str = "zip,city,price,day\n01067,Köln,1234.5,2026-01-31\n80331,\"Ulm, Donau\",2.25,2026-02-01\n";

/// The lab, and the statements that it suggests for the file.
fn upload(name: &str, bytes: impl Into<Vec<u8>>) -> (Lab, Vec<String>) {
    let (mut lab, bytes) = (Lab::new(Rulebook::Delta44), bytes.into());
    let item = Item { path: name.to_owned(), size: bytes.len() as u64, modified: 0, bytes: Some(bytes) };
    let suggestions = lab.import(vec![item]).unwrap().suggestions;
    (lab, suggestions.into_iter().map(|(_, statement)| statement).collect())
}

fn read(bytes: impl Into<Vec<u8>>) -> (Value, String) {
    let (mut lab, statements) = upload("f.csv", bytes);
    (json!(run(&mut lab, &statements[0])), attempt(&mut lab, &statements[0]).notes().join(" "))
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_files_table() {
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings: [Vec<u8>; 7] = [
        CLEAN.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        utf16,
        "zip;city;price;day\n01067;Köln;1.234,5;31.01.2026\n80331;Ulm, Donau;2,25;01.02.2026\n".into(),
        "zip\tcity\tprice\tday\n01067\tKöln\t1,234.5\t1/31/2026\n80331\tUlm, Donau\t2.25\t2/1/2026\n".into(),
        format!("Prices,,,\n\n{CLEAN}").into(),
        CLEAN.replace('\n', "\n,,,\n\n").into(),
    ];
    for (number, bytes) in spellings.into_iter().enumerate() {
        let (mut lab, statements) = upload("My prices.CSV", bytes);
        run(&mut lab, &statements[1]);
        assert_eq!(
            json!(run(&mut lab, "SELECT zip, city, price, day, typeof(day) FROM my_prices")),
            json!([
                ["01067", "Köln", 1234.5, "2026-01-31", "date"],
                ["80331", "Ulm, Donau", 2.25, "2026-02-01", "date"]
            ]),
            "spelling {number}"
        );
    }
}

#[test]
fn an_ambiguous_date_stays_text_and_the_advice_settles_it() {
    let (rows, notes) = read("id,day\n1,01/02/2026\n2,03/04/2026\n");
    assert_eq!(rows, json!([[1, "01/02/2026"], [2, "03/04/2026"]]));
    let advice = "to_date(`day`, 'd/M/yyyy')";
    assert!(notes.contains("date order is ambiguous: 01/02/2026") && notes.contains(advice), "{notes}");
    let (mut lab, _) = upload("f.csv", "day\n01/02/2026\n");
    assert_eq!(run(&mut lab, &format!("SELECT {advice} FROM csv.`/uploads/f.csv`")), [[json!("2026-02-01")]]);
}

#[test]
fn a_number_with_two_readings_is_a_decimal_only_if_the_rest_of_the_file_agrees() {
    assert_eq!(read("a;b\n1.234;2,5\n").0, json!([["1.234", 2.5]]));
    assert_eq!(read("a;b\n1,234;2,5\n").0, json!([[1.234, 2.5]]));
    assert_eq!(read("a;b\n1.234;2.5\n").0, json!([[1.234, 2.5]]));
    let (rows, notes) = read("a;b\n1.234;2\n");
    assert_eq!(rows, json!([["1.234", 2]]));
    assert!(notes.contains("decimals or thousands"), "{notes}");
}

#[test]
fn codes_stay_text_and_a_first_row_of_values_is_no_header() {
    let row = ["007", "+4930123", "12E3", "123456789012345678901"];
    assert_eq!(read(format!("a,b,c,d\n{}\n", row.join(","))).0, json!([row]));
    assert_eq!(read("1,tea\n2,mug\n").0, json!([[1, "tea"], [2, "mug"]]));
}

#[test]
fn a_table_can_be_made_of_spaced_column_names_and_of_json_lines() {
    for (name, content) in [("f.csv", "unit price\n3\n"), ("f.jsonl", "{\"unit price\": 3}\n")] {
        let (mut lab, statements) = upload(name, content);
        run(&mut lab, &statements[1]);
        assert_eq!(run(&mut lab, "SELECT `unit price` FROM f"), [[json!(3)]]);
    }
}

#[test]
fn a_fault_in_one_value_is_named() {
    let (rows, notes) = read("a, b\n1, x\n2, y\nTotal, z\n");
    assert_eq!(rows, json!([["1", "x"], ["2", "y"], ["Total", "z"]]));
    assert!(notes.contains("\"Total\" is not"), "{notes}");
    let (mut lab, statements) = upload("f.csv", "a,b\n1,\"x\n2,y\n");
    assert!(attempt(&mut lab, &statements[0]).result.unwrap_err().message.contains("line 2 opens a quote"));
}

#[test]
fn a_row_that_may_not_be_data_is_read_and_its_line_is_named() {
    let (header, rows) = ("item,qty,price\n", "tea,1,2.5\nmug,4,0.1\npot,2,0.2\n");
    let cases = [
        (format!("{header}{rows}\nTotal:,7,2.8\n"), "Line 6 of /uploads/f.csv looks like a total"),
        (format!("{header}{rows},7,2.8\n"), "Line 5 of /uploads/f.csv looks like a total"),
        (format!("{header},pcs,EUR\n{rows}"), "Line 2 of /uploads/f.csv looks like a second header or a row of units"),
        (format!("Goods,Figures,\n{header}{rows}"), "Line 2 of /uploads/f.csv looks like a second header"),
        (format!("{header}{rows}{header}"), "Line 5 of /uploads/f.csv looks like the header again"),
    ];
    for (content, note) in cases {
        let (found, notes) = read(content);
        assert_eq!(found.as_array().unwrap().len(), 4);
        assert!(notes.contains(note), "{notes}");
    }
    for clean in [CLEAN, "id,name\n1,a\n2,b\n3,\n", "film,year\nTotal Recall,1990\n", "a,b\nx,N/A\ny,2\n"] {
        assert!(!read(clean).1.contains("looks like"), "{clean}");
    }
}

#[test]
fn a_gzip_file_is_named_for_what_it_holds() {
    let (mut lab, statements) = upload("Data.CSV.gz", *include_bytes!("../files/data.csv.gz"));
    run(&mut lab, &statements[1]);
    assert_eq!(run(&mut lab, "SELECT x FROM data"), [[json!(2)]]);
}

#[test]
fn files_that_share_a_name_are_offered_different_tables() {
    let item = |path: &str, text: &str| Item { path: path.to_owned(), size: 1, modified: 0, bytes: Some(text.into()) };
    let mut lab = Lab::new(Rulebook::Delta44);
    for (_, statement) in lab.import(vec![item("f.csv", "a\n1"), item("f.json", "{\"b\": 2}")]).unwrap().suggestions {
        run(&mut lab, &statement);
    }
    assert_eq!(run(&mut lab, "SELECT a, b FROM f, f_2"), [[json!(1), json!(2)]]);
}
