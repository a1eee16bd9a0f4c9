"""Seeded random expressions on the table. In a form, <kind> stands for one of that kind."""

import random
import re

LEAVES = {
    "bool": "flag ; true ; false ; NULL",
    "int": "id ; tiny ; small ; n ; n ; addr.zip ; attrs['a'] ; 0 ; 1 ; 2 ; -1 ; 3 ; 10 ; 7Y",
    "num": "big ; single ; ratio ; price ; wide ; n ; tiny ; 0.5 ; 2.50 ; -1.5e0 ; 1000L ; 0.1F",
    "text": "name ; email ; status ; code ; addr.city ; '' ; 'a' ; 'active' ; ' ' ; '3' ; 'é'",
    "date": "day ; DATE '2024-02-29' ; DATE '2024-01-31' ; DATE '1999-12-31'",
    "time": "ts ; ntz ; day ; TIMESTAMP '2024-03-10 07:30' ; TIMESTAMP_NTZ '2024-01-31 23:59:59'",
    "ints": "nums ; array(1, 3) ; array(n, tiny)",
    "texts": "tags ; array('red', status) ; map_keys(attrs)",
    "span": "INTERVAL 1 DAY ; INTERVAL 90 MINUTES ; INTERVAL '-1 12:00:01.5' DAY TO SECOND",
    "cmp": "= ; <> ; < ; <= ; > ; >= ; <=> ; IS DISTINCT FROM",
    "op": "+ ; - ; *",
    "like": "'%a%' ; 'A%' ; '_' ; '%e' ; '%@%.com' ; '__%' ; '%\\\\_%'",
    "regex": r"'a' ; '^[A-Z]' ; r'\d+' ; r'(\w)\1' ; '[aeiou]$' ; r'\s|@' ; '(?i)a.' ; 'e+?'",
    "unit": "YEAR ; QUARTER ; MONTH ; WEEK ; DAY ; HOUR ; MINUTE ; SECOND",
    "places": "-1 ; 0 ; 1 ; 3",
    "pattern": "'yyyy-MM-dd' ; 'd/M/yy' ; 'HH:mm:ss.SSS' ; 'MMM d h a' ; 'yyyyDDD'",
    "numeric": "TINYINT ; INT ; BIGINT ; FLOAT ; DOUBLE ; DECIMAL(6, 1) ; DECIMAL(38, 18)",
}

FORMS = {
    "bool": """<bool> AND <bool> ; <bool> OR <bool> ; NOT <bool> ; <bool> IS NOT TRUE ;
        <int> <cmp> <int> ; <num> <cmp> <num> ; <text> <cmp> <text> ; <time> <cmp> <time> ;
        <date> <cmp> '2024-01-31' ; code <cmp> <num> ; <span> <cmp> <span> ; <ints> <cmp> <ints> ;
        <num> BETWEEN <int> AND <num> ; <int> IN (<int>, <num>, 3) ; <text> NOT IN (<text>, 'a') ;
        <text> LIKE <like> ; <text> ILIKE <like> ; <text> RLIKE <regex> ; <num> IS NULL ;
        <text> IS NOT NULL ; startswith(<text>, <text>) ; contains(<text>, <text>) ; isnan(<num>) ;
        array_contains(<ints>, <int>) ; arrays_overlap(<texts>, <texts>) ;
        exists(<ints>, x -> x <cmp> <int>) ; forall(<texts>, x -> x <cmp> <text>)""",
    "int": """<int> <op> <int> ; try_mod(<int>, <int>) ; pmod(<int>, 3) ; - <int> ; abs(<int>) ;
        <int> & <int> ; length(<text>) ; instr(<text>, <text>) ; levenshtein(<text>, <text>) ;
        ascii(<text>) ; locate(<text>, <text>, <int>) ; regexp_count(<text>, <regex>) ;
        try_cast(<num> AS INT) ; try_cast(<text> AS SMALLINT) ; int(<bool>) ; year(<time>) ;
        dayofweek(<date>) ; weekofyear(<date>) ; hour(<time>) ; datediff(<time>, <date>) ;
        size(<texts>) ; get(<ints>, <int>) ; array_max(<ints>) ; coalesce(<int>, <int>) ;
        nullif(<int>, <num>) ; if(<bool>, <int>, <int>) ; pmod(hash(<text>, <num>), 7)""",
    "num": """<int> ; <num> <op> <num> ; <num> <op> <int> ; <num> / <num> ; <num> % 3 ;
        try_divide(<num>, <num>) ; try_multiply(<num>, <num>) ; <int> DIV 2 ; code <op> <num> ;
        round(<num>, <places>) ; bround(<num>, <places>) ; floor(<num>) ; ceil(<num>) ;
        abs(<num>) ; - <num> ; sqrt(<num>) ; sign(<num>) ; greatest(<num>, <num>) ;
        least(<num>, <int>, <num>) ; try_cast(<num> AS <numeric>) ; CAST(<num> AS <numeric>) ;
        try_cast(<text> AS <numeric>) ; coalesce(<num>, <num>) ; months_between(<time>, <time>) ;
        CASE WHEN <bool> THEN <num> ELSE <int> END ; timestampdiff(<unit>, <time>, <time>) ;
        unix_timestamp(<time>) ; nanvl(<num>, <num>)""",
    "text": """<text> || <text> ; concat_ws(<text>, <text>, <texts>) ; upper(<text>) ;
        lower(<text>) ; initcap(<text>) ; trim(<text>) ; reverse(<text>) ; soundex(<text>) ;
        substring(<text>, <int>, <int>) ; left(<text>, <int>) ; right(<text>, <int>) ;
        lpad(<text>, tiny, <text>) ; replace(<text>, <text>, <text>) ; string(<num>) ;
        translate(<text>, <text>, <text>) ; substring_index(<text>, <text>, <int>) ;
        split_part(<text>, <text>, 2) ; regexp_extract(<text>, <regex>, 0) ; string(<time>) ;
        regexp_replace(status, <regex>, '[$0]') ; date_format(<time>, <pattern>) ; md5(<text>) ;
        string(<span>) ; array_join(<texts>, <text>) ; try_element_at(<texts>, -1) ;
        nvl(<text>, <text>) ; CASE <int> WHEN <int> THEN <text> WHEN 3 THEN <text> END""",
    "date": """date(<time>) ; date_add(<date>, <int>) ; <date> - <int> ; last_day(<time>) ;
        add_months(<date>, tiny) ; trunc(<date>, '<unit>') ; next_day(<date>, 'Fri') ;
        try_to_date(date_format(<time>, <pattern>), <pattern>) ; coalesce(<date>, <date>)""",
    "time": """<date> ; <time> + <span> ; <time> - INTERVAL 1 MONTH ; date_trunc('<unit>', <time>) ;
        timestampadd(<unit>, tiny, <time>) ; from_utc_timestamp(<time>, '-03:30') ;
        timestamp_seconds(<int>) ; greatest(<time>, <time>) ; try_to_timestamp(string(<time>))""",
    "span": "<time> - <time> ; <span> * <int> ; <span> / 3 ; <span> + <span> ; abs(<span>)",
    "ints": """array(<int>, <int>) ; array_distinct(<ints>) ; array_union(<ints>, <ints>) ;
        array_except(<ints>, <ints>) ; sort_array(<ints>) ; slice(<ints>, -2, 2) ;
        transform(<ints>, x -> x + <int>) ; filter(<ints>, x -> x <cmp> <num>)""",
    "texts": """split(<text>, <regex>) ; array_intersect(<texts>, <texts>) ; <texts> || <texts> ;
        array_sort(<texts>) ; array_remove(<texts>, <text>) ; array_append(<texts>, <text>)""",
}


def expression(chance, kind, depth):
    def choose(choices):
        return chance.choice(choices.split(";")).strip()

    if kind not in FORMS or depth <= 0:
        return choose(LEAVES[kind])

    def fill(slot):
        return expression(chance, slot[1], depth - chance.choice([1, 1, 2]))

    return "(" + re.sub(r"<([a-z]+)>", fill, choose(FORMS[kind])) + ")"


def expressions(seed, count):
    chance = random.Random(seed)
    kinds = ["bool"] * 6 + ["num"] * 2 + list(FORMS)
    return [expression(chance, chance.choice(kinds), chance.randint(1, 4)) for _ in range(count)]
