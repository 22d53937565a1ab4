"""Spark reads an enriched table as it reads the input."""

from enrich_support import NEW, added_to, text_of, write_lake


def test_a_lake_that_arrow_wrote(spark, enrich):
    write_lake(enrich.input)
    enrich("--rows-per-file", 7)
    given, made = (spark.read.parquet(str(path)).orderBy("n") for path in (enrich.input, enrich.output))
    assert made.drop(*NEW).schema == given.schema
    assert dict(made.select(NEW).dtypes) == {"summary": "string", "keyphrases": "array<string>"}
    expected = [row.asDict() | added_to(row.text) for row in given.collect()]
    assert [row.asDict() for row in made.collect()] == expected != []


def test_a_lake_that_spark_wrote(spark, enrich):
    texts = [(n, {3: None, 5: ""}.get(n, text_of(n))) for n in range(20)]
    columns = [
        "cast(n / 4 as decimal(12, 2)) as price",
        "timestamp_micros(1930000000000000 + n) as seen",
        "timestamp_ntz'2031-03-01 06:00:00' as local",
        "named_struct('at', timestamp_micros(n), 'desks', array('port', null)) as author",
        "map('up', n) as votes",
        "make_ym_interval(1, cast(n as int)) as term",
        "if(n = 0, null, date_add(date'2031-03-01', cast(n % 2 as int))) as dt",
    ]
    frame = spark.createDataFrame(texts, "n long, text string").selectExpr("n", "text", *columns)
    frame.write.partitionBy("dt").parquet(str(enrich.input))
    enrich()
    given, made = (spark.read.parquet(str(path)) for path in (enrich.input, enrich.output))
    assert made.drop(*NEW).schema == given.schema
    as_json = "to_json(struct(*)) as row"  # Python has no type for an interval of months
    kept, rows = (frame.orderBy("n").selectExpr(as_json).collect() for frame in (made.drop(*NEW), given))
    assert kept == rows and len(rows) == 20
    assert [row.asDict() for row in made.orderBy("n").select(NEW).collect()] == [
        added_to(t) for _, t in texts
    ]
