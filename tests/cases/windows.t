$ printf 'id,g,k,v\n1,a,2,10\n2,b,1,5\n3,a,1,\n4,a,2,30\n5,,1,7\n6,a,,1\n7,,1,8\n8,b,2,\n' >in.csv
> r() { etlc run -e "from csv('in.csv') (id int, g text, k int, v int) |> $1;" -- --log none; }
> e() { etlc run -e "$1;" -- --log none; }; declare -f r e >r.sh

# Without an order, the frame is the partition, and NULL is a partition like any other.
$ . r.sh; w='over (partition by g)'
> r "select id, sum(v) $w as s, count(v) $w as c, count(*) $w as n, min(v) $w as lo, max(v) $w as hi, avg(k) $w > 1.5 as big"
id,s,c,n,lo,hi,big
1,41,3,4,1,30,true
2,5,1,2,5,5,false
3,41,3,4,1,30,true
4,41,3,4,1,30,true
5,15,2,2,7,8,false
6,41,3,4,1,30,true
7,15,2,2,7,8,false
8,5,1,2,5,5,false

# With one, it runs to the last peer; NULLs come last.
$ . r.sh; w='over (partition by g order by k)'
> r "select id, sum(v) $w as s, count(v) $w as c, avg(v) $w > 15 as big, min(v) $w as lo, row_number() $w as n, rank() $w as r, dense_rank() $w as d"
id,s,c,big,lo,n,r,d
1,40,2,true,10,2,2,2
2,5,1,false,5,1,1,1
3,,0,,,1,1,1
4,40,2,true,10,3,2,2
5,15,2,false,7,1,1,1
6,41,3,false,1,4,4,3
7,15,2,false,7,2,1,1
8,5,1,false,5,2,2,2
$ . r.sh; r "select row_number() over (order by k desc nulls first, g) as n, rank() over () as r, count(*) over () as c" | paste -sd ' '
n,r,c 2,1,8 6,1,8 5,1,8 3,1,8 7,1,8 1,1,8 8,1,8 4,1,8

# A default stands for a row that is not there, and not for a NULL.
$ . r.sh; w='over (partition by g order by id)'
> r "select id, lag(v) $w as a, lag(v, 1, -1) $w as b, lead(v, 2, id * 100) $w as c, lead(v, 0) $w as d, lead(g) over () as e"
id,a,b,c,d,e
1,,-1,30,10,b
2,,-1,200,5,a
3,10,10,1,,a
4,,,400,30,
5,,-1,500,7,a
6,30,30,600,1,
7,7,7,700,8,b
8,5,5,800,,
$ . r.sh; e "param back int = 2; from range(1, 4) as n |> select lag(n, back, 0.5) over () as x" | paste -sd ' '
x 0.5 0.5 1.0 2.0

# A window is an expression like any other.
$ . r.sh; r "where row_number() over (partition by g order by v desc) = 1 |> select id" | paste -sd ' '
id 2 4 7
$ . r.sh; r "where id < 5 |> select max(sum(v) over (partition by id % 2)) over () - id + row_number() * 100 as x" | paste -sd ' '
x 134 233 332 431
$ . r.sh; r "where false |> select sum(v) over () as s"
s
$ . r.sh; e "from values (1.50, 1e0, 'b', date '2024-03-01', true), (-2.25, 2.5e0, 'ab', date '2023-01-31', false) as (d, f, t, day, b)
> |> select sum(d) over () as s, avg(d) over () as a, sum(f) over () as sf, avg(f) over () as af, min(d) over () as lo,
> max(f) over () as hi, max(t) over () as t, min(day) over () as day, max(b) over () as b, lag(day) over () as before"
s,a,sf,af,lo,hi,t,day,b,before
-0.75,-0.375,3.5,1.75,-2.25,2.5,b,2023-01-31,true,
-0.75,-0.375,3.5,1.75,-2.25,2.5,b,2023-01-31,true,2024-03-01

# A sum that overflows fails the rows whose frames it is of, and no others.
$ . r.sh; for big in 9223372036854775807 99999999999999999999999999999999999999 1.7e308; do
> e "from values (1, $big), (2, $big) as (n, v) |> select sum(v) over (order by n) > 0 as fits |> on error skip"; done
fits
true
fits
true
fits
true
$ . r.sh; big=99999999999999999999999999999999999999; s="from values (1, $big), (2, $big), (3, -$big) as (n, v)"
> e "$s |> select try(sum(v) over (order by n)) = $big as same"; e "$s |> set s = sum(v) over (order by n) |> into csv('out.csv')"
same
true

true
values:2: s: overflow: the sum is too large
[1]
$ . r.sh; printf 'pin\n1x\n' >pins.csv; e "from csv('pins.csv') (pin text secret) |> set n = cast(max(pin) over () as int) |> into csv('out.csv')"
pins.csv:2: n: cannot read (secret) as int
[1]

# What is refused.
$ c() { etlc run -e "$1;" 2>&1 | sed -n 's/.*error: //p'; }; s="from values (1, 'a') as (n, t)"
> for x in 'upper(t)' 'rank(n)' 'sum(*)' 'lag()' 'sum(t)' 'count(distinct n)' 'lag(n, n)' 'lag(n, -1)' 'lag(n, 1, true)' 'min(m)'; do c "$s |> select $x over ()"; done
> c "echo rank() over ()"; c "function f(x int) = sum(x) over (); $s"; c "$s |> aggregate sum(n) + rank() over () as x"
> c "$s |> aggregate sum(rank() over ()) as x"; c "$s |> join range(1, 2) as m on n = rank() over ()"
'upper' takes no window; those that do are row_number, rank, dense_rank, lag, lead, count, min, max, sum, avg
expected rank()
expected sum(x)
expected lag(x [, distance [, default]])
expected a number, found text
a window cannot be over distinct values
the distance must be the same for all rows
expected at least 0, found -1
a value and its default must have one type, but this is bool and those before it are int; add a cast
there is no column 'm'
a window needs rows, so it works only in a stage of a flow
a function cannot have a window; pass it the window's result
a window cannot be in this stage; compute it in a `set` before or after
a window cannot be in this stage; compute it in a `set` before or after
a join's condition cannot have a window; compute it in a stage before
[1]

# Neither memory nor threads change a result. Each has a formula, and only rows that differ from it are printed.
$ etlc -e "from range(0, 299999) as n |> set t = lpad(cast(n as text), 40, '0'), k = n div 3
> |> where sum(k) over (partition by n % 3 order by n) is distinct from k * (k + 1) div 2
> or count(*) over () is distinct from 300000
> or rank() over (order by k desc) is distinct from 299998 - 3 * k
> or max(t) over (partition by k) is distinct from lpad(cast(3 * k + 2 as text), 40, '0')
> or lead(n, 50000, -1) over (order by t) is distinct from case when n < 250000 then n + 50000 else -1 end
> or row_number() <> n + 1 or n = 299999 |> select n;" -o large
> for options in '--threads 1' '--threads 4' '--threads 1 --memory 4M' '--threads 4 --memory 4M'; do ./large --log none $options | paste -sd ' '; done
n 299999
n 299999
n 299999
n 299999
