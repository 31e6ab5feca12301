"""The functions that are only a call of SQL's function, by their parameters.

A string given to a parameter names a column, unless the parameter starts with `'`: then it is text. `?` marks one that
may be left out, and `=` gives its default in JSON. `name:other` is a function that SQL calls `other`.
"""

SIGNATURES = {
    "": "cume_dist curdate current_catalog current_database current_date current_schema current_timestamp "
    "current_timezone current_user dense_rank e input_file_block_length input_file_block_start input_file_name "
    "localtimestamp monotonically_increasing_id now percent_rank pi rank row_number session_user spark_partition_id "
    "user version",
    "col": "abs acos acosh array_agg array_compact array_distinct array_max array_min array_size ascii asin asinh atan "
    "atanh avg base64 bin bit_and bit_count bit_length bit_or bit_xor bitmap_bit_position bitmap_bucket_number "
    "bitmap_construct_agg bitmap_count bitmap_or_agg bitwise_not:~ bitwiseNOT:~ bool_and bool_or cardinality cbrt char "
    "collation collect_list collect_set cos cosh cot count count_if crc32 csc day dayname dayofmonth dayofweek "
    "dayofyear degrees every exp explode explode_outer expm1 factorial flatten grouping hex hll_sketch_estimate hour "
    "initcap inline inline_outer isnan isnotnull isnull json_array_length json_object_keys kurtosis length ln log10 "
    "log1p log2 lower map_entries map_from_entries map_keys map_values max md5 mean:avg median min minute month "
    "monthname negate:negative negative nullifzero octet_length parse_json posexplode posexplode_outer positive "
    "quarter radians reverse rint sec second sha sha1 sign signum sin sinh size skewness some soundex sqrt std stddev "
    "stddev_pop stddev_samp sum tan tanh timestamp_micros timestamp_millis timestamp_seconds to_variant_object "
    "toDegrees:degrees toRadians:radians try_avg try_parse_json try_sum typeof unbase64 unhex unix_date unix_micros "
    "unix_millis unix_seconds upper var_pop var_samp variance weekday weekofyear year zeroifnull",
    "str": "char_length character_length is_valid_utf8 lcase make_valid_utf8 try_url_decode try_validate_utf8 ucase "
    "url_decode url_encode validate_utf8",
    "v": "is_variant_null schema_of_variant schema_of_variant_agg",
    "*cols": "array arrays_zip coalesce concat create_map:map greatest grouping_id hash java_method least map_concat "
    "named_struct reflect stack struct try_reflect xxhash64",
    "col1 col2": "array_except array_intersect array_union atan2 corr covar_pop covar_samp equal_null hypot ifnull "
    "map_from_arrays nanvl nullif nvl pow:power power",
    "left right": "contains try_add try_divide try_mod try_multiply try_subtract",
    "y x": "regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy",
    "xml path": "xpath xpath_boolean xpath_double xpath_float xpath_int xpath_long xpath_number xpath_short xpath_string",
    # Numbers
    "col scale?": "bround ceil ceiling floor round",
    "col numBits": "sha2 shiftleft shiftright shiftrightunsigned shiftLeft:shiftleft shiftRight:shiftright "
    "shiftRightUnsigned:shiftrightunsigned",
    "col pos": "bit_get getbit",
    "col fromBase toBase": "conv",
    "col d": "format_number",
    "dividend divisor": "pmod",
    "seed?": "rand randn",
    "length seed?": "randstr",
    "min max seed?": "uniform",
    "v min max numBucket": "width_bucket",
    "col1 col2 col3": "nvl2",
    "col 'errMsg?": "assert_true",
    "'errMsg": "raise_error",
    # Aggregates and windows
    "col ord": "max_by min_by",
    "col rsd?": "approx_count_distinct approxCountDistinct:approx_count_distinct",
    "col percentage accuracy=10000": "approx_percentile percentile_approx",
    "col percentage frequency?": "percentile",
    "col ignoreNulls?": "any_value first_value last_value",
    "col ignorenulls?": "first last",
    "col 'delimiter?": "listagg string_agg",
    "col offset=1 'default?": "lag lead",
    "n": "ntile",
    "col nBins": "histogram_numeric",
    "col eps confidence seed?": "count_min_sketch",
    "col lgConfigK?": "hll_sketch_agg",
    "col allowDifferentLgConfigK?": "hll_union_agg",
    "col1 col2 allowDifferentLgConfigK?": "hll_union",
    # Strings
    "'sep *cols": "concat_ws",
    "'format *cols": "format_string",
    "format *cols": "printf",
    "*inputs": "elt",
    "col 'charset": "decode encode",
    "col 'collation": "collate",
    "col len 'pad": "lpad rpad",
    "col n": "repeat",
    "col format": "to_char to_number to_varchar try_to_number",
    "col format?": "to_binary try_to_binary try_to_timestamp",
    'col upperChar="X" lowerChar="x" digitChar="n" otherChar?': "mask",
    "str trim?": "btrim",
    "str len": "left right",
    "str pos len": "substring",
    "str pos len?": "substr",
    "str prefix": "startswith",
    "str suffix": "endswith",
    "str 'substr": "instr",
    "str str_array": "find_in_set",
    "str 'delim count": "substring_index",
    "str pattern escapeChar?": "ilike like",
    "str 'pattern limit=-1": "split",
    "str 'pattern idx": "regexp_extract",
    "str regexp": "regexp regexp_count regexp_like regexp_substr rlike",
    "str regexp idx?": "regexp_extract_all regexp_instr",
    "string 'pattern 'replacement": "regexp_replace",
    "string language? country?": "sentences",
    "'substr str pos=1": "locate",
    "substr str start?": "position",
    "src delimiter partNum": "split_part",
    "src search replace?": "replace",
    "src replace pos len=-1": "overlay",
    "srcCol 'matching 'replace": "translate",
    "left right threshold?": "levenshtein",
    "url partToExtract key?": "parse_url try_parse_url",
    'text pairDelim="," keyValueDelim=":"': "str_to_map",
    "input key mode? padding? aad?": "aes_decrypt try_aes_decrypt",
    "input key mode? padding? iv? aad?": "aes_encrypt",
    # Dates and times
    "start days": "date_add date_sub dateadd",
    "start months": "add_months",
    "end start": "date_diff datediff",
    "date": "last_day",
    "days": "date_from_unix_date",
    "date 'format": "date_format trunc",
    "date 'dayOfWeek": "next_day",
    "date1 date2 roundOff=true": "months_between",
    "'format timestamp": "date_trunc",
    "field source": "date_part datepart extract",
    "col 'format?": "to_date to_timestamp",
    "timestamp format?": "to_timestamp_ltz to_timestamp_ntz to_unix_timestamp",
    "timestamp 'format?": "from_unixtime",
    "timestamp? 'format?": "unix_timestamp",
    "timestamp 'tz": "from_utc_timestamp to_utc_timestamp",
    "'unit quantity ts": "timestamp_add:timestampadd",
    "'unit start end": "timestamp_diff:timestampdiff",
    "year month day": "make_date",
    "years months days hours mins secs timezone?": "make_timestamp make_timestamp_ltz try_make_timestamp "
    "try_make_timestamp_ltz",
    "years months days hours mins secs": "make_timestamp_ntz try_make_timestamp_ntz",
    "years=0 months=0": "make_ym_interval",
    "days=0 hours=0 mins=0 secs=0": "make_dt_interval",
    "years=0 months=0 weeks=0 days=0 hours=0 mins=0 secs=0": "make_interval try_make_interval",
    "timeColumn 'gapDuration": "session_window",
    "windowColumn": "window_time",
    # Arrays, maps and JSON
    "col 'value": "array_append array_contains array_position array_prepend map_contains_key",
    "col 'element": "array_remove",
    "col 'extraction": "element_at",
    "col extraction": "try_element_at",
    "col index": "get",
    "col count": "array_repeat",
    "col asc=true": "sort_array",
    "col seed?": "shuffle",
    "col 'delimiter 'null_replacement?": "array_join",
    "arr pos 'value": "array_insert",
    "a1 a2": "arrays_overlap",
    "x start length": "slice",
    "start stop step?": "sequence",
    "col f": "exists filter forall map_filter transform transform_keys transform_values",
    "col comparator?": "array_sort",
    "col initialValue merge finish?": "aggregate reduce",
    "col1 col2 f": "map_zip_with",
    "left right f": "zip_with",
    "col 'path": "get_json_object",
    "col *'fields": "json_tuple",
    "col 'schema 'options?": "from_csv from_json from_xml",
    "col 'options?": "to_csv to_json to_xml",
    "'csv 'options?": "schema_of_csv",
    "'json 'options?": "schema_of_json",
    "'xml 'options?": "schema_of_xml",
    "v 'path 'targetType": "try_variant_get variant_get",
}
