$ echo 'lang=java (id, name "upper(name)")' >people.ctrl; etlc people.ctrl -o load
> on each "sql db 'create table people (id int primary key, name varchar(4) not null)';"
> printf '1,ada\n2,bo\n1,again\n1,cy\nx,dan\n3,\\N\n' >a.csv; printf '2,eve\n4,fay\n4,gus\n' >b.csv
> printf '%s\n' "sqlite:$(address sqlite)" "$(address postgres)" "odbc:$(address mariadb)" >addresses

# Bad and duplicate rows are saved apart, and the others load.
$ while read -r into; do
>   rm -f ob-loader-dumper.*; ./load --csv -f a.csv --into "$into" --log none
>   echo "$?" bad $(cut -d, -f2 ob-loader-dumper.bad) discarded $(cut -d, -f2 ob-loader-dumper.discard)
> done <addresses; on each "from table(db, 'people') (id int, name text);"
1 bad line 5 6 discarded line 3 4
1 bad line 3 5 6 discarded line 4
1 bad line 3 5 6 discarded line 4
id,name
1,ADA
2,BO
$ while read -r into; do ./load --csv -f b.csv --into "$into" --replace-data --log none; done <addresses
> on each "from query(db, 'select * from people order by id') (id int, name text);"
id,name
1,ADA
2,EVE
4,GUS
$ while read -r into; do ./load --csv -f b.csv --into "$into" --truncate-table --max-discards 0 --log none 2>&1 | tail -n 1; done <addresses
> on each "from query(db, 'select count(*) from people') (n int);"
people.ctrl:1: more errors than the limit of 0
people.ctrl:1: more errors than the limit of 0
people.ctrl:1: more errors than the limit of 0
n
3
$ while read -r into; do ./load --csv -f b.csv --into "$into" --truncate-table --strict=false --log none; done <addresses
> on each "from table(db, 'people') (id int, name text);"
id,name
2,EVE
4,FAY

# OBLOADER's own options, over the MySQL protocol.
$ database=$(address mariadb | sed 's/.*=//'); echo "$database" >database
> on mariadb "sql db \$\$create user '$database@t'@'127.0.0.1' identified by 'a;b}c{'; grant all on $database.* to '$database@t'@'127.0.0.1';
>   create sequence ids start with 70\$\$;"
> echo 'lang=java (id "db_sequence(ids)", name map(2))' >numbered.ctrl; etlc numbered.ctrl
> ./numbered -h 127.0.0.1 -P "$ETL_MARIADB_PORT" -u "$database" -t t -p 'a;b}c{' -D "$database" --csv -f b.csv --table people
> on mariadb "from table(db, 'people') (id int, name text) |> where id > 9;"
numbered.ctrl:1: 3 rows read, 3 written, 0 rejected
id,name
70,eve
71,fay
72,gus
$ ./numbered -h 127.0.0.1 -P "$ETL_MARIADB_PORT" -u nobody -p hunter2 --csv -f b.csv
numbered.ctrl:1: database: cannot connect: Access denied for user 'nobody'@'localhost' (using password: YES)
[1]
$ ./numbered --csv -f b.csv
numbered.ctrl has db_sequence, which needs a database; give --into or -h
[1]
$ ./load --csv -f b.csv --into mongo:x
--into: expected postgresql://..., sqlite:PATH or odbc:STRING
[2]
