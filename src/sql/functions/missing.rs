//! Tells a function that the lab lacks from one that Spark lacks too.

use crate::Error;

const IN_SPARK: &str = "aes_decrypt aes_encrypt bitmap_bit_position bitmap_bucket_number \
    bitmap_construct_agg bitmap_count bitmap_or_agg collate collation count_min_sketch from_avro \
    from_csv from_protobuf from_xml histogram_numeric hll_sketch_agg hll_sketch_estimate hll_union \
    hll_union_agg input_file_block_length input_file_block_start is_valid_utf8 java_method \
    make_interval make_valid_utf8 randstr reflect regr_avgx regr_avgy \
    regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy schema_of_avro schema_of_csv \
    schema_of_variant_agg schema_of_xml sentences session_window shuffle to_avro to_binary to_csv to_protobuf to_xml \
    try_aes_decrypt try_make_interval try_parse_url try_reflect try_to_binary try_url_decode try_validate_utf8 uniform \
    validate_utf8 version xpath xpath_boolean xpath_double xpath_float xpath_int xpath_long xpath_number xpath_short \
    xpath_string";
const TAKE_A_LAMBDA: &str =
    "aggregate exists filter forall map_filter map_zip_with reduce transform transform_keys transform_values zip_with";

/// Functions that the lab has, each with a number of arguments that only Spark's takes.
pub const FORMS: [(&str, usize); 2] = [("mode", 2), ("percentile", 3)];

pub fn error(name: &str) -> Error {
    let is_among = |names: &str| names.split(' ').any(|known| known == name);
    if is_among(IN_SPARK) {
        Error::unsupported(format!("the function {name}"))
    } else if is_among(TAKE_A_LAMBDA) {
        super::wrong_count(format!("{name} needs a collection and a lambda, such as x -> x > 1."))
    } else {
        Error::new("UNRESOLVED_ROUTINE", format!("Spark has no function called `{name}`."))
    }
}
