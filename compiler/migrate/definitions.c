#include "compiler/migrate/definitions.h"

#include <strings.h>

typedef struct {
    const char *dialect;
    const char *tables; /* schema, which is NULL for the usual one, and name */
    const char
        *parts; /* of the catalog: kind, text and parent; NULL where SHOW CREATE tells them */
} Queries;

static const char postgres_parts[] =
    "with recursive t as (select c.*, c.oid::regclass::text as name from pg_class c where"
    "  c.oid = to_regclass(concat(quote_ident(?::text) || '.', quote_ident(?::text)))),"
    " a as (select a.*, pg_get_expr(adbin, adrelid) as value from t join pg_attribute a on "
    "attrelid = t.oid"
    "  left join pg_attrdef on adrelid = attrelid and adnum = attnum where attnum > 0 and not "
    "attisdropped),"
    " used(id, depth) as (select atttypid, 0 from a union select greatest(typelem, typbasetype), "
    "depth + 1"
    "  from used join pg_type y on y.oid = id),"
    " y as (select y.*, max(depth) over (partition by id) as depth, extname from used join pg_type "
    "y on y.oid = id"
    "  left join pg_depend d on d.classid = 'pg_type'::regclass and objid = id and deptype = 'e'"
    "  left join pg_extension x on x.oid = refobjid"
    "  where typnamespace <> 'pg_catalog'::regnamespace and typelem = 0),"
    " s as (select s.*, seqrelid::regclass::text as name, attnum, attname, attidentity,"
    "  format('increment %s minvalue %s maxvalue %s start %s%s', seqincrement, seqmin, seqmax, "
    "seqstart,"
    "   case when seqcycle then ' cycle' end) as options,"
    "  to_regclass(pg_get_serial_sequence(t.name, attname)) = seqrelid as is_owned"
    "  from t, a, pg_sequence s where seqrelid = to_regclass(pg_get_serial_sequence(t.name, "
    "attname))"
    "  or value like '%nextval(' || quote_literal(seqrelid::regclass::text) || '%') "
    "select kind, text, parent from ("
    " select -100 as place, 'P' as kind, 'create schema if not exists ' || id::regnamespace as "
    "text, null as parent"
    "  from (select relnamespace from t union select typnamespace from y) n(id) where "
    "id::regnamespace::text <> 'public'"
    " union select -depth, 'P', case when extname is not null then format('create extension if not "
    "exists %I', extname)"
    "  when typtype = 'e' then format('create type %s as enum (%s)', oid::regtype, (select"
    "   string_agg(quote_literal(enumlabel), ', ' order by enumsortorder) from pg_enum where "
    "enumtypid = y.oid))"
    "  when typtype = 'd' then concat('create domain ', oid::regtype, ' as ', "
    "format_type(typbasetype, typtypmod),"
    "   ' default ' || typdefault, case when typnotnull then ' not null' end, (select string_agg(' "
    "' ||"
    "   pg_get_constraintdef(k.oid), '' order by conname) from pg_constraint k where contypid = "
    "y.oid and contype = 'c'))"
    "  else format('create type %s as (%s)', oid::regtype, (select string_agg(format('%I %s', "
    "attname,"
    "   format_type(atttypid, atttypmod)), ', ' order by attnum) from pg_attribute where attrelid "
    "= typrelid"
    "   and attnum > 0 and not attisdropped)) end, null from y"
    " union select 1, 'P', format('create sequence %s as %s %s', name, seqtypid::regtype, "
    "options), null"
    "  from s where attidentity = ''"
    " union select 2, 'T', concat('create table ', name, e' (\\n  ', (select string_agg(line, "
    "e',\\n  ' order by place, line)"
    "  from (select attnum, concat(quote_ident(attname), ' ', format_type(atttypid, atttypmod), "
    "(select"
    "   ' collate ' || attcollation::regcollation from pg_type where oid = atttypid and "
    "typcollation <> attcollation),"
    "   case when attgenerated <> '' then format(' generated always as (%s) stored', value) else ' "
    "default ' || value end,"
    "   (select format(' generated %s as identity (sequence name %s %s)', case attidentity when "
    "'a' then 'always'"
    "    else 'by default' end, name, options) from s where s.attnum = a.attnum and attidentity <> "
    "''),"
    "   case when attnotnull then ' not null' end) from a"
    "  union all select 9999, format('constraint %I %s', conname, pg_get_constraintdef(oid)) from "
    "pg_constraint"
    "   where conrelid = t.oid and contype in ('p', 'c') and convalidated) lines(place, line)), "
    "e'\\n)',"
    "  ' partition by ' || pg_get_partkeydef(oid)), null from t"
    " union select 2 + level, 'T', concat('create table ', relid, ' partition of ', parentrelid, ' "
    "',"
    "  pg_get_expr(c.relpartbound, c.oid), ' partition by ' || pg_get_partkeydef(c.oid)), null"
    "  from t, pg_partition_tree(t.oid) join pg_class c on c.oid = relid where level > 0"
    " union select 100, 'T', format('alter sequence %s owned by %s.%I', s.name, t.name, attname), "
    "null"
    "  from t, s where is_owned and attidentity = ''"
    " union select 101, case contype when 'f' then 'F' else 'I' end, format('alter table %s add "
    "constraint %I %s',"
    "  name, conname, pg_get_constraintdef(k.oid)), (select relname::text from pg_class where oid "
    "= confrelid)"
    "  from t join pg_constraint k on conrelid = t.oid and conparentid = 0"
    "  and (contype in ('u', 'x', 'f') or contype = 'c' and not convalidated)"
    " union select 102, 'I', replace(pg_get_indexdef(indexrelid), ' ON ONLY ', ' ON '), null"
    "  from t join pg_index on indrelid = t.oid where not exists (select from pg_constraint"
    "  where conindid = indexrelid and contype in ('p', 'u', 'x'))"
    " union select 103, 'S', format('select %L as name, last_value as value, is_called from %s', "
    "name, name), null from s"
    " union select 104, 'G', attname::text, null from a where attgenerated <> ''"
    " union select 105, 'O', 'only ' || name, null from t where relhassubclass and relkind = 'r'"
    ") parts order by place, text";

static const char sqlite_parts[] =
    "with t as (select ? as place, ? as name)"
    " select case type when 'table' then 'T' else 'I' end, sql, null from t, sqlite_master"
    "  where tbl_name = t.name and sql is not null"
    " union all select 'C', printf('select name, seq from sqlite_sequence where name = %Q', "
    "t.name), null"
    "  from t, sqlite_master m where m.name = t.name and sql like '%autoincrement%'"
    " union all select 'G', c.name, null from t, pragma_table_xinfo(t.name) c where hidden > 1";

static const char mysql_tables[] =
    "select null, table_name from information_schema.tables where"
    " table_schema = database() and table_type = 'BASE TABLE' order by 2";

static const Queries all_queries[] = {
    {"postgres",
     "select case when not pg_table_is_visible(c.oid) then nspname end, relname from pg_class c"
     " join pg_namespace n on n.oid = relnamespace where relkind in ('r', 'p') and not "
     "relispartition"
     " and nspname !~ '^pg_' and nspname <> 'information_schema' order by nspname, relname",
     postgres_parts},
    {"sqlite",
     "select null, name from pragma_table_list where schema = 'main' and type = 'table'"
     " and name not like 'sqlite\\_%' escape '\\' order by name",
     sqlite_parts},
    {"mariadb", mysql_tables, NULL},
    {"mysql", mysql_tables, NULL},
};

static const char *copy_of(Arena *arena, EtlText text)
{
    return text.data ? arena_text(arena, text.data, text.length).data : NULL;
}

static bool is_named(const char *schema, const char *name, const char *wanted)
{
    const char *dot = strchr(wanted, '.');
    size_t length = dot ? (size_t)(dot - wanted) : 0;
    return (!schema && strcasecmp(wanted, name) == 0) ||
           (dot && strcasecmp(dot + 1, name) == 0 &&
            (!schema || (strncasecmp(wanted, schema, length) == 0 && !schema[length])));
}

static bool list_tables(Arena *arena, EtlDatabase *database, const Queries *queries,
                        char *const *names, DefinitionList *definitions)
{
    EtlAnswer tables = {0};
    bool is_listed =
        queries ? etl_ask(database, &tables, "%s", queries->tables)
                : *names || etl_complain(database, "its tables cannot be listed; name them");
    do {
        size_t before = definitions->count;
        for (int64_t row = 0; row < etl_answer_rows(&tables); row++) {
            EtlRelation relation = {copy_of(arena, etl_answer_value(&tables, row, 0)),
                                    copy_of(arena, etl_answer_value(&tables, row, 1)), .count = 0};
            if (!*names || is_named(relation.schema, relation.name, *names))
                LIST_PUSH(arena, *definitions, (Definition){.relation = relation});
        }
        if (*names && definitions->count == before)
            LIST_PUSH(arena, *definitions, (Definition){.relation.name = *names});
        names += *names != NULL;
    } while (*names);
    etl_answer_free(&tables);
    return is_listed && (definitions->count > 0 || etl_complain(database, "it has no tables"));
}

static const char *quoted_after(Arena *arena, const char *line, const char *start)
{
    const char *name = strstr(line, start) + strlen(start);
    return copy_of(arena, etl_span(name, strchrnul(name, '`')));
}

/* SHOW CREATE TABLE has a line for each column and key. An auto_increment column needs a key from
 * the start, so plain ones wait only where there is a primary one. */
static void take_shown(Arena *arena, const char *shown, Definition *definition)
{
    const char *table = "";
    bool has_primary_key = strstr(shown, "\n  PRIMARY KEY ");
    for (const char *end; *shown; shown = end + (*end != '\0')) {
        end = strchrnul(shown, '\n');
        const char *line = copy_of(arena, etl_span(shown, end - (end[-1] == ',')));
        bool is_foreign = strncmp(line, "  CONSTRAINT ", strlen("  CONSTRAINT ")) == 0 &&
                          strstr(line, " FOREIGN KEY (") && strstr(line, " REFERENCES `");
        bool is_index = has_primary_key && line[strspn(line, " ")] != '`' &&
                        strstr(line, " KEY `") && !is_foreign;
        if (is_foreign || is_index)
            LIST_PUSH(arena, definition->parts,
                      (Part){is_foreign ? PART_FOREIGN_KEY : PART_INDEX,
                             arena_format(arena, "alter table %s add%s", definition->relation.sql,
                                          line + 1),
                             is_foreign ? quoted_after(arena, line, " REFERENCES `") : NULL});
        else
            table = arena_format(arena, "%s%s%s", table,
                                 !*table                               ? ""
                                 : strchr(table, '\n') && *line == ' ' ? ",\n"
                                                                       : "\n",
                                 line);
        if (strncmp(line, "  `", strlen("  `")) == 0 && strstr(line, " GENERATED ALWAYS AS "))
            LIST_PUSH(arena, definition->parts,
                      (Part){PART_GENERATED, quoted_after(arena, line, "`"), NULL});
    }
    LIST_PUSH(arena, definition->parts, (Part){PART_TABLE, table, NULL});
}

static bool read_parts(Arena *arena, EtlDatabase *database, const Queries *queries,
                       Definition *definition)
{
    const EtlRelation *relation = &definition->relation;
    EtlAnswer answer = {0};
    bool is_read =
        queries->parts
            ? etl_ask_catalog(database, queries->parts, relation->schema, relation->name, &answer)
            : etl_ask(database, &answer, "show create table %s", relation->sql);
    if (is_read && !queries->parts)
        take_shown(arena, etl_answer_string(&answer, 0, 1), definition);
    for (int64_t row = 0; is_read && queries->parts && row < etl_answer_rows(&answer); row++)
        LIST_PUSH(arena, definition->parts,
                  (Part){(PartKind)*etl_answer_string(&answer, row, 0),
                         copy_of(arena, etl_answer_value(&answer, row, 1)),
                         copy_of(arena, etl_answer_value(&answer, row, 2))});
    etl_answer_free(&answer);
    return is_read;
}

/* A column of SQLite's may hold other things than its type says, so it is read as what it holds. */
static bool settle_kind(EtlDatabase *database, const EtlRelation *relation, EtlTableColumn *column)
{
    if (!column->is_untyped && (!column->is_numeric || column->kind == ETL_DECIMAL))
        return true;
    const char *name = etl_quote(database, column->name);
    EtlAnswer answer = {0};
    bool has_asked = etl_ask(database, &answer,
                             "select distinct typeof(%s) from %s where %s is not null order by 1",
                             name, relation->sql, name);
    int64_t count = etl_answer_rows(&answer);
    const char *first = count > 0 ? etl_answer_string(&answer, 0, 0) : "";
    bool are_numbers = count == 2 && *first == 'i' && *etl_answer_string(&answer, 1, 0) == 'r' &&
                       column->is_numeric;
    column->kind = count == 0      ? column->kind
                   : *first == 'b' ? ETL_BYTES
                   : *first == 't' ? ETL_TEXT
                   : are_numbers   ? ETL_DECIMAL
                   : *first == 'i' ? ETL_INT
                                   : ETL_FLOAT;
    etl_answer_free(&answer);
    return has_asked &&
           (count < 2 || are_numbers ||
            etl_complain(database,
                         "%s.%s holds values of several types, which a copy would not keep apart",
                         relation->sql, name));
}

bool read_definitions(Arena *arena, EtlDatabase *database, char *const *names,
                      DefinitionList *definitions)
{
    const Queries *queries = NULL;
    for (size_t index = 0; index < ETL_COUNT(all_queries); index++)
        queries = strcmp(all_queries[index].dialect, database->dialect->name) == 0
                      ? &all_queries[index]
                      : queries;
    if (!etl_begin(database, ETL_USE_READING) ||
        !list_tables(arena, database, queries, names, definitions))
        return false;
    LIST_EACH (definition, *definitions) {
        EtlRelation *relation = &definition->relation;
        if (!etl_require_relation(database, relation) ||
            (queries && !read_parts(arena, database, queries, definition)))
            return false;
        for (int32_t index = 0; index < relation->count; index++)
            if (!settle_kind(database, relation, &relation->columns[index]))
                return false;
    }
    return true;
}
