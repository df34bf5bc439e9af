# The rows of generate-metastore, which sets `tables` and `seed`.

# From 0 to n - 1. Each awk has its own rand(), so this is the Lehmer generator.
function random(n) {
	seed = (seed * 48271) % 2147483647
	return seed % n
}

function pick(list) {
	return list[1 + random(list["count"])]
}

function make_list(text, list,    count) {
	count = split(text, list, " ")
	list["count"] = count
}

function quote(text) {
	return "'" text "'"
}

function flush(table,    i, count) {
	count = waiting[table]
	if (!count)
		return
	printf "INSERT INTO %s VALUES (%s)", table, held[table, 0]
	for (i = 1; i < count; i++)
		printf ",(%s)", held[table, i]
	print ";"
	waiting[table] = 0
}

function insert(table, values) {
	held[table, waiting[table]++] = values
	if (waiting[table] == 500)
		flush(table)
}

function parameter(table, id, key, value) {
	insert(table, id "," quote(key) "," quote(value))
}

function database_of(id) {
	return 1 + id % databases
}

function database_name(number) {
	return layers[1 + number % layers["count"]] "_" number
}

function table_name(id) {
	return words[1 + id % words["count"]] "_" id
}

# Returns the id of a new row of SDS, which is that of its serde too.
function add_storage(table_id, location, input, serde) {
	storages++
	insert("SDS", storages "," table_id "," quote(input) ",0,0," location ",-1,NULL," storages)
	insert("SERDES (SERDE_ID, SLIB)", storages "," quote(serde))
	parameter("SERDE_PARAMS", storages, "serialization.format", 1)
	return storages
}

function add_stats(id,    table, count) {
	table = "TABLE_PARAMS"
	count = 1 + random(1000000)
	parameter(table, id, "COLUMN_STATS_ACCURATE", "{\"BASIC_STATS\":\"true\"}")
	parameter(table, id, "numFiles", 1 + random(20))
	parameter(table, id, "numRows", count)
	parameter(table, id, "rawDataSize", count * 200)
	parameter(table, id, "totalSize", count * 40)
}

function partition_table(id, count) {
	insert("PARTITION_KEYS", id ",'业务日期','dt','string',0")
	if (count > DAYS)
		insert("PARTITION_KEYS", id ",NULL,'shard','int',1")
	partitioned[++partitioned_count] = id
	wanted[id] = count
}

# Most tables keep a few weeks, and one in 25 some years.
function partitions_kept() {
	return random(25) ? random(125) : random(4400)
}

function add_partition(id, day, shard,    name) {
	name = sprintf("dt=%d-%02d-%02d", 2024 - int(day / 336), 12 - int(day / 28) % 12, 28 - day % 28)
	if (wanted[id] > DAYS)
		name = name "/shard=" shard
	partitions++
	insert("PARTITIONS", partitions "," (EPOCH - day * 86400) ",0," quote(name) "," (storages + partitions) "," id)
}

# They come day by day, as in life, so the rows of one table do not lie together.
function add_partitions(    day, i, id, shard) {
	for (day = DAYS - 1; day >= 0; day--) {
		for (i = 1; i <= partitioned_count; i++) {
			id = partitioned[i]
			for (shard = 0; day + shard * DAYS < wanted[id]; shard++)
				add_partition(id, day, shard)
		}
	}
}

# The server makes the other rows of each partition far sooner than it would read them.
function describe_partitions(    rows) {
	rows = "(1 + PART_ID * 48271 % 1000000)"
	print "CREATE TEMPORARY TABLE places (PRIMARY KEY (CD_ID)) AS SELECT CD_ID, LOCATION FROM SDS;"
	print "INSERT INTO SDS SELECT p.SD_ID, s.CD_ID, " quote(ORC_INPUT) ", 0, 0," \
	    " CONCAT(s.LOCATION, '/', PART_NAME), -1, NULL, p.SD_ID FROM PARTITIONS p FORCE INDEX (PRIMARY)" \
	    " STRAIGHT_JOIN places s FORCE INDEX (PRIMARY) ON s.CD_ID = p.TBL_ID;"
	print "INSERT INTO SERDES (SERDE_ID, SLIB) SELECT SD_ID, " quote(ORC_SERDE) " FROM PARTITIONS;"
	print "INSERT INTO SERDE_PARAMS SELECT SD_ID, 'serialization.format', 1 FROM PARTITIONS;"
	print "INSERT INTO PARTITION_PARAMS SELECT PART_ID, name, CASE n WHEN 1 THEN '{\"BASIC_STATS\":\"true\"}'" \
	    " WHEN 2 THEN 1 + PART_ID % 20 WHEN 6 THEN CREATE_TIME ELSE " rows " * n END FROM PARTITIONS" \
	    " STRAIGHT_JOIN (SELECT 1 AS n, 'COLUMN_STATS_ACCURATE' AS name UNION ALL SELECT 2, 'numFiles'" \
	    " UNION ALL SELECT 3, 'numRows' UNION ALL SELECT 200, 'rawDataSize' UNION ALL SELECT 40, 'totalSize'" \
	    " UNION ALL SELECT 6, 'transient_lastDdlTime') k;"
}

function column_name(i) {
	return i ? pick(words) "_" i : "id"
}

function comment() {
	return pick(subjects) pick(measures)
}

function add_columns(id, count,    i) {
	for (i = 0; i < count; i++)
		insert("COLUMNS_V2", id "," (random(5) ? quote(comment()) : "NULL") "," \
		    quote(column_name(i)) "," quote(i ? pick(types) : "bigint") "," i)
}

function add_spark_schema(id, count,    i, json) {
	insert("COLUMNS_V2", id ",'from deserializer','col','array<string>',0")
	for (i = 0; i < count; i++)
		json = json (i ? "," : "") "{\"name\":\"" column_name(i) "\",\"type\":\"" pick(spark_types) \
		    "\",\"nullable\":true,\"metadata\":{\"comment\":\"" comment() "\"}}"
	parameter("TABLE_PARAMS", id, "spark.sql.sources.provider", "json")
	parameter("TABLE_PARAMS", id, "spark.sql.sources.schema", "{\"type\":\"struct\",\"fields\":[" json "]}")
}

function add_row(id, storage, type, text) {
	insert("TBLS", id "," (EPOCH + id) "," database_of(id) ",0," quote("user" random(200)) ",'USER',0," \
	    storage "," quote(table_name(id)) "," quote(type) "," text "," text ",0")
	parameter("TABLE_PARAMS", id, "comment", comment() "明细表")
	parameter("TABLE_PARAMS", id, "transient_lastDdlTime", EPOCH + id)
}

function add_view(id,    base) {
	base = database_name(database_of(id - 1)) "." table_name(id - 1)
	add_row(id, add_storage(id, "NULL", SEQUENCE_INPUT, SIMPLE_SERDE), "VIRTUAL_VIEW",
	    quote("SELECT `t`.`id` FROM " base " `t` WHERE `t`.`id` > " random(1000)))
	add_columns(id, 1)
}

function add_table(id,    location, width) {
	location = "hdfs://nn1/warehouse/" database_name(database_of(id)) ".db/" table_name(id)
	width = 4 + random(56)
	if (id % 10 == 5) {
		add_row(id, add_storage(id, quote(location), SEQUENCE_INPUT, SIMPLE_SERDE), "EXTERNAL_TABLE", "NULL")
		add_spark_schema(id, width)
		return
	}
	add_row(id, add_storage(id, quote(location), ORC_INPUT, ORC_SERDE), "MANAGED_TABLE", "NULL")
	add_columns(id, width)
	if (id == 1)
		partition_table(id, int(tables * 1300000 / 60000))
	else if (random(9) < 2)
		partition_table(id, partitions_kept())
	else
		add_stats(id)
}

BEGIN {
	EPOCH = 1700000000
	DAYS = 1344
	ORC_INPUT = "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat"
	ORC_SERDE = "org.apache.hadoop.hive.ql.io.orc.OrcSerde"
	SEQUENCE_INPUT = "org.apache.hadoop.mapred.SequenceFileInputFormat"
	SIMPLE_SERDE = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
	make_list("ods dwd dws dim ads", layers)
	make_list("order user sku shop payment refund coupon visit stock route city brand cart", words)
	make_list("订单 用户 商品 店铺 支付 退款 优惠券 访问 库存 物流", subjects)
	make_list("编号 名称 金额 数量 状态 类型 创建时间 更新时间 来源渠道", measures)
	make_list("string string string bigint bigint int double decimal(16,2) timestamp array<string> " \
	    "struct<code:string,name:string>", types)
	make_list("string string long integer double decimal(16,2) timestamp", spark_types)
	databases = 1 + int(tables / 500)

	print "SET unique_checks = 0, foreign_key_checks = 0;"
	print "BEGIN;"
	for (n = 1; n <= databases; n++)
		insert("DBS", n "," quote(pick(subjects) "域") "," \
		    quote("hdfs://nn1/warehouse/" database_name(n) ".db") "," quote(database_name(n)) ",'etl','USER','hive'")
	for (n = 1; n <= tables; n++)
		if (n % 20)
			add_table(n)
		else
			add_view(n)
	add_partitions()
	count = split("DBS|TBLS|TABLE_PARAMS|SDS|SERDES (SERDE_ID, SLIB)|SERDE_PARAMS|COLUMNS_V2|" \
	    "PARTITION_KEYS|PARTITIONS", names, "|")
	for (n = 1; n <= count; n++)
		flush(names[n])
	print "COMMIT;"
	describe_partitions()
}
