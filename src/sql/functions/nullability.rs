//! Which functions Spark marks as never giving null. One that is not named here may always give null.

use crate::sql::nulls::Nulls;

const NEVER: &str = "isnull isnotnull <=> equal_null isnan typeof hash xxhash64 count count_if approx_count_distinct \
    row_number rank dense_rank percent_rank cume_dist ntile rand random randn uuid monotonically_increasing_id \
    spark_partition_id input_file_name now current_timestamp localtimestamp current_date curdate current_timezone \
    current_catalog current_database current_schema current_user user session_user grouping_id pi e version";

/// These give null only for a null argument.
const ONLY_FOR_NULL: &str = "+ - * = != < <= > >= & | ^ ~ << >> >>> and or not in between negative positive abs like \
    ilike rlike regexp regexp_like contains startswith endswith concat length char_length character_length len \
    bit_length octet_length upper ucase lower lcase initcap trim ltrim rtrim btrim lpad rpad substr substring \
    substring_index left replace translate repeat reverse space ascii chr char instr locate position overlay soundex \
    levenshtein find_in_set regexp_replace regexp_extract hex bin base64 unbase64 md5 sha sha1 crc32 pow power sign \
    signum shiftleft shiftright shiftrightunsigned bit_count bit_get getbit year quarter month day dayofmonth \
    dayofweek weekday dayofyear weekofyear hour minute second dayname monthname date_add dateadd date_sub datediff \
    date_diff add_months months_between last_day date_format date_from_unix_date unix_date unix_seconds unix_millis \
    unix_micros timestamp_millis timestamp_micros timestampadd timestampdiff from_utc_timestamp to_utc_timestamp \
    make_date make_timestamp extract date_part datepart size cardinality nanvl arrays_zip";

/// These keep the elements of their first argument.
const KEEP_ELEMENTS: &str = "array_distinct sort_array slice array_remove array_except map_concat";

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|own| own == name)
}

/// For a function whose arguments do not matter.
pub fn fixed(name: &str) -> Option<Nulls> {
    match name {
        "collect_list" | "array_agg" | "collect_set" => Some(Nulls::around(false, [Nulls::at_top(false)])),
        _ => is_among(name, NEVER).then(|| Nulls::at_top(false)),
    }
}

/// Gives `None` for a function that has worked it out itself.
pub fn of(name: &str, arguments: &[Nulls]) -> Option<Nulls> {
    let any = arguments.iter().any(|argument| argument.is_nullable);
    let first = arguments.first().cloned().unwrap_or(Nulls::ANYWHERE);
    let one_of = |choices: &mut dyn Iterator<Item = &Nulls>| {
        choices.next().cloned().map_or(Nulls::at_top(false), |first| choices.fold(first, Nulls::or))
    };
    // Results stand at every second place, and ELSE last.
    let branches = |after: usize| {
        let has_else = (arguments.len() - after) % 2 == 1;
        let otherwise = arguments.last().filter(|_| has_else);
        one_of(&mut arguments.iter().skip(after + 1).step_by(2).chain(otherwise)).or_if(!has_else)
    };
    Some(match name {
        "." | "[]" | "cast" | "with field" | "without field" => return None,
        _ if is_among(
            name,
            "boolean tinyint smallint int bigint float double decimal string binary date timestamp",
        ) =>
        {
            return None;
        }
        "struct" | "in brackets" => Nulls::around(false, arguments.to_vec()),
        "named_struct" => Nulls::around(false, arguments.iter().skip(1).step_by(2).cloned()),
        "array" => Nulls::around(false, [one_of(&mut arguments.iter())]),
        "map" => Nulls::around(false, [one_of(&mut arguments.iter().skip(1).step_by(2))]),
        "split" | "sequence" => Nulls::around(any, [Nulls::at_top(false)]),
        "coalesce" | "nvl" | "ifnull" | "greatest" | "least" => {
            let mut nulls = one_of(&mut arguments.iter());
            nulls.is_nullable = arguments.iter().all(|argument| argument.is_nullable);
            nulls
        }
        "if" | "nvl2" => one_of(&mut arguments.iter().skip(1)),
        "case when" => branches(0),
        "case of" => branches(1),
        "concat_ws" | "format_string" | "printf" | "map_keys" | "map_values" => Nulls::at_top(first.is_nullable),
        _ if is_among(name, KEEP_ELEMENTS) => one_of(&mut arguments.iter().take(1)).or_if(any),
        "array_contains" => Nulls::at_top(any || first.part(0).is_nullable),
        "unary -" => first,
        _ => fixed(name).unwrap_or_else(|| Nulls::at_top(any || !is_among(name, ONLY_FOR_NULL))),
    })
}
