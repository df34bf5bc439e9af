# Writes a repository of SQL scripts under jobs/, 11 for each 6 tables, and a batch of their runs for
# each day under runs/. It reads a line for each table: its name, its PARTITION clause or "-", and
# its columns, parted by tabs.
# usage: awk -v tables=N -v days=N -v seed=N -f jobs.awk

# From 0 to n - 1. Each awk has its own rand(), so this is the Lehmer generator.
function random(n) {
	seed = (seed * 48271) % 2147483647
	return seed % n
}

# The first sixth of the tables are copied in, and the others lie on the levels above them.
function first_of(level) {
	return level ? int(NR / 6 + (level - 1) * NR * 5 / 6 / LEVELS) + 1 : 1
}

# A table below, mostly of the next level. A level's first tables are read far more than its last.
function parent(level,    below, share) {
	below = random(3) ? level - 1 : random(level)
	share = (random(10000) / 10000) ^ 3
	return first_of(below) + int(share * (first_of(below + 1) - first_of(below)))
}

function column_of(id,    list) {
	return list[1 + random(split(columns[id], list, " "))]
}

# A select list with `width` columns, from the tables a and b.
function items(a, b, width, shape,    left, right, lefts, rights, i, x, y, text) {
	lefts = split(columns[a], left, " ")
	rights = split(columns[b], right, " ")
	text = "a.id"
	for (i = 2; i <= width; i++) {
		x = "a." left[1 + random(lefts)]
		y = "b." right[1 + random(rights)]
		if (shape == "copy" || i % 5)
			x = shape == "sum" ? "MAX(" x ")" : x
		else if (shape == "sum")
			x = "SUM(CASE WHEN " y " > 0 THEN " x " ELSE 0 END)"
		else
			x = "COALESCE(" x ", " y ")"
		text = text ",\n  " x " AS c" i
	}
	return text
}

function copy(a, width) {
	return "SELECT " items(a, a, width, "copy") "\nFROM " names[a] " a WHERE a." column_of(a) " IS NOT NULL"
}

function joined(a, b, width, shape) {
	return "SELECT " items(a, b, width, shape) "\nFROM " names[a] " a\nLEFT JOIN " names[b] " b ON a.id = b.id" \
	    (shape == "sum" ? "\nGROUP BY a.id" : "")
}

function latest(a, b, width) {
	return "WITH latest AS (\n  SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY " column_of(b) " DESC) AS n" \
	    "\n  FROM " names[b] ")\n@SELECT " items(a, b, width, "join") "\nFROM " names[a] " a" \
	    "\nJOIN latest b ON a.id = b.id AND b.n = 1"
}

# The statements that fill a table, with @ in place of the INSERT.
function statements(level, width,    a, b, shape) {
	a = parent(level)
	b = parent(level)
	shape = random(100)
	if (shape < 30)
		return "@" copy(a, width)
	if (shape < 75)
		return "@" joined(a, b, width, shape < 55 ? "join" : "sum")
	if (shape < 88)
		return latest(a, b, width)
	if (shape < 95)
		return "@" copy(a, width) "\nUNION ALL\n" copy(b, width)
	return "CREATE TEMPORARY TABLE step AS\n" joined(a, b, width, "join") ";\n@SELECT * FROM step"
}

# A table's first job fills it, and any other adds to a few of its columns.
function add_job(job, id, level, is_first,    list, width, insert, i, text, file) {
	width = split(columns[id], list, " ")
	insert = "INSERT " (is_first ? "OVERWRITE" : "INTO") " TABLE " names[id] clauses[id]
	if (!is_first) {
		width = width < 12 ? width : 12
		for (i = 1; i <= width; i++)
			insert = insert (i > 1 ? ", " : " (") list[i] (i == width ? ")" : "")
	}
	text = statements(level, width)
	sub(/@/, insert "\n", text)
	file = "jobs/flow_" job % FLOWS "/task_" job ".sql"
	print "-- 每日加工 " names[id] "\nSET hive.exec.parallel=true;\n" text ";" >file
	close(file)
	levels[job] = level
}

function add_jobs(    level, id, count, job, extra) {
	count = int(tables * 11 / 6)
	for (level = 1; level <= LEVELS; level++)
		for (id = first_of(level); id < first_of(level + 1); id++)
			add_job(job++, id, level, 1)
	while (job < count) {
		level = 1 + random(LEVELS)
		extra = random(first_of(level + 1) - first_of(level))
		add_job(job++, first_of(level) + extra, level, 0)
	}
	return count
}

function clock(day, minute) {
	return sprintf("\"2024-05-%02dT%02d:%02d:00Z\"", day, minute / 60, minute % 60)
}

function add_runs(day, jobs,    file, job, start) {
	file = sprintf("runs/%02d", day)
	print "{\"kind\":\"begin\",\"source\":\"cron\",\"mode\":\"incremental\"}" >file
	for (job = 0; job < jobs; job++) {
		start = levels[job] * 20 + random(5)
		printf "{\"kind\":\"aspect\",\"urn\":\"urn:datacenter:run:etl.flow_%d.task_%d.%d\",\"aspect\":\"run\"," \
		    "\"value\":{\"state\":\"%s\",\"started\":%s,\"ended\":%s,\"attempts\":1,\"rows\":%d}}\n",
		    job % FLOWS, job, day, random(100) ? "success" : "failed", clock(day, start),
		    clock(day, start + 1 + random(14)), random(1000000) >file
	}
	print "{\"kind\":\"end\",\"count\":" jobs "}" >file
	close(file)
}

BEGIN {
	FS = "\t"
	LEVELS = 25
	FLOWS = 500
	system("bash -c 'mkdir -p runs jobs/flow_{0.." FLOWS - 1 "}'")
}

{
	names[NR] = $1
	clauses[NR] = $2 == "-" ? "" : " " $2
	columns[NR] = $3
}

END {
	jobs = add_jobs()
	for (day = 1; day <= days; day++)
		add_runs(day, jobs)
}
