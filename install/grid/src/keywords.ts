const wordSet = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

/** DuckDB's reserved words, and those of its other keywords that seldom name a column. */
export const KEYWORDS = wordSet(`
  add all alter analyse analyze and anti any array as asc asof asymmetric at attach begin between both by call cascade
  case cast check checkpoint collate column columns commit conflict constraint copy create cross cube deallocate default
  deferrable delete desc describe detach distinct do drop else end escape except exclude execute exists explain export
  false fetch filter following for foreign from full glob group grouping having if ignore ilike import in initially inner
  insert install intersect interval into is isnull join lambda lateral leading left like limit load macro matched
  materialized merge natural not nothing notnull null nulls offset on only or order ordinality outer over partition pivot
  pivot_longer pivot_wider placing positional pragma preceding prepare primary qualify recursive references rename
  repeatable replace reset respect returning right rollback rollup sample select semi set sets show similar some
  summarize symmetric table tablesample temporary then ties to trailing true truncate try_cast unbounded union unique
  unpack unpivot update use using vacuum values variable variadic view when where window with within
`);

/** Keywords that often name a column too, so they count as keywords only in capitals. */
export const SOFT_KEYWORDS = wordSet(`
  after always before comment current data database day days each first force function generated global groups hour
  hours index key last local method minute minutes month months name no of others percent persistent quarter range row
  rows schema second seconds secret sequence session start tables temp transaction trigger type week weeks without year
  years zone
`);

/** Several of these often name a column too. */
export const TYPES = wordSet(`
  bigint bignum bit blob bool boolean char date datetime decimal double enum float geometry hugeint int integer json list
  map numeric real smallint string struct text time timestamp timestamp_ms timestamp_ns timestamp_s timestamptz timetz
  tinyint ubigint uhugeint uinteger usmallint utinyint uuid varchar variant
`);
