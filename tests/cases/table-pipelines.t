$ cat >start <<'END'
> sql db 'drop table if exists item';
> sql db 'drop table if exists total';
> sql db 'create table item (id int primary key, kind int)';
> sql db 'create table total (kind int primary key, n int)';
> from range(1, 30000) as id |> set kind = id % 3 |> into table(db, 'item');
> stream items = from table(db, 'item') (id int, kind int);
> END
> echo "from table(db, 'total') (kind int, n int) |> order by kind;" >show

# A later pass reads what the table had before an earlier one wrote to it.
$ on all "$(cat start) pipeline p { from range(30001, 30010) as id |> set kind = 0 |> into table(db, 'item');
> from items |> aggregate count(*) as n group by kind |> into table(db, 'total'); } run p; $(cat show)
> from items |> aggregate count(*) as n;"
kind,n
0,10000
1,10000
2,10000
n
30010

# Two tables of one connection are joined while a third is written.
$ on all "$(cat start) from items |> join table(db, 'item') (id int, kind int) as next on next.id = id + 1
> |> distinct on (kind) count as n |> select kind, n |> into table(db, 'total', commit_every: 2); $(cat show)"
kind,n
0,9999
1,10000
2,10000

# A row that the database refuses after a sort still has its line.
$ printf 'kind,n\n2,1\n1,2\n2,3\n' >in.csv
> on all "$(cat start) pipeline p { from csv('in.csv') (kind int, n int) |> order by n desc |> into table(db, 'total') |> on error into problems;
> from problems |> select line, record; } run p; $(cat show)"
line,record
2,"2,1"
kind,n
1,2
2,3

# Branches write their tables in one transaction, and what follows gets their rows.
$ on all "$(cat start) from range(30001, 30004) as n |> switch n % 2 { when 0 then select n as id, 7 as kind |> into table(db, 'item');
> else select n as kind, n |> into table(db, 'total'); } |> into csv('-'); $(cat show)"
id,kind,n
,30001,30001
30002,7,
,30003,30003
30004,7,
kind,n
30001,30001
30003,30003
