$ printf 'id,g,v\n1,a,1\n2,a,1\n3,,2\n4,,2\n5,a,3\n6,"",2\n7,a,1\n8,a,1\n9,a,2\n' >in.csv
> e() { etlc run -e "$1;" -- --log none | paste -sd ' '; }
> r() { e "from csv('in.csv') (id int, g text, v int) |> $1"; }
> c() { etlc run -e "from values (1, 'a') as (n, t) |> $1;" 2>&1 | sed -n 's/.*error: //p'; }; declare -f e r c >r.sh

# `distinct` keeps the first of each, in order. NULLs are alike, and unlike ''.
$ . r.sh; r "drop id |> distinct"; r "distinct on (g)"; r "distinct on (v, g) count as n |> select id, n"
g,v a,1 ,2 a,3 "",2 a,2
id,g,v 1,a,1 3,,2 6,"",2
id,n 1,4 3,2 5,1 6,1 9,1
$ . r.sh; r "drop id |> distinct adjacent"; r "distinct adjacent on (g) count as n |> select id, n"
g,v a,1 ,2 a,3 "",2 a,1 a,2
id,n 1,2 3,2 5,1 6,1 7,3
$ . r.sh; for how in 'on (g)' 'on (g) count as n' 'adjacent on (g)' 'adjacent on (g) count as n'; do
> r "drop v |> distinct $how duplicates into csv('again.csv') |> into csv('-')"; paste -sd ' ' again.csv; done
id,g 1,a 3, 6,""
id,g 2,a 4, 5,a 7,a 8,a 9,a
id,g,n 1,a,6 3,,2 6,"",1
id,g 2,a 4, 5,a 7,a 8,a 9,a
id,g 1,a 3, 5,a 6,"" 7,a
id,g 2,a 4, 8,a 9,a
id,g,n 1,a,2 3,,2 5,a,1 6,"",1 7,a,3
id,g 2,a 4, 8,a 9,a
$ . r.sh; printf 'd,f,a,b\n1.0,0,x,yz\n1.00,-0,x,yz\n1,0,xy,z\n' >same.csv
> e "from csv('same.csv') (d decimal, f float, a text, b text) |> distinct |> select a"; r "where false |> distinct count as n"
a x xy
id,g,v,n
$ . r.sh; c "distinct on (m)"; c "distinct count as t"
there is no column 'm'
there is already a column 't'
[1]

# `split` keeps empty parts; NULL gives one row.
$ . r.sh; e "from values (1, 'a;b'), (2, null), (3, ''), (4, ';x;') as (id, t) |> split t by ';' as part |> drop t"
id,part 1,a 1,b 2, 3,"" 4,"" 4,x 4,""
$ . r.sh; e "from values ('a--b---c', '--'), ('x€y', '€') as (t, mark) |> split upper(t) by mark as part |> select part, row_number() as n"
part,n A,1 B,2 -C,3 X,4 Y,5
$ . r.sh; e "from values ('1 2;3') as (t) |> split t by ';' as a |> split a by ' ' as b |> select a, b"
a,b 1 2,1 1 2,2 3,3
$ . r.sh; e "from values ('a b', ' '), ('c', ''), ('d', null) as (t, mark) |> split t by mark as part |> select part |> on error into csv('bad.csv')"; cut -d, -f2-4 bad.csv
part a b
line,field,message
2,part,the separator is empty
3,part,the separator is empty
$ printf 't\n1;2\n3;x\n' >parts.csv; etlc run -e "from csv('parts.csv') (t text secret) |> split t by ';' as part |> set n = cast(part as int) |> into csv('out.csv');"
parts.csv:3: n: cannot read (secret) as int
[1]
$ . r.sh; c "split t by '' as p"; c "split t by null as p"; c "split n by ';' as p"; c "split t by ';' as n"
the separator is empty
the separator is empty
expected text, found int; convert it with cast(... as text)
there is already a column 'n'
[1]

# `unpivot` brings its columns to one type, and keeps NULLs.
$ . r.sh; e "from values (10, 1, 0.5), (null, 2, 1.5) as (Q1, id, q2) |> unpivot (q2, q1) as (quarter, amount)"
id,quarter,amount 1,q2,0.5 1,Q1,10.0 2,q2,1.5 2,Q1,
$ . r.sh; e "from values ('x', 'y') as (a, b) |> unpivot (a, b) as (a, b)"; e "from values (1) as (a) |> unpivot (a) as (k, v)"
a,b a,x b,y
k,v a,1
$ . r.sh; c "unpivot (n, t) as (k, v)"; c "unpivot (n, n) as (k, v)"; c "unpivot (m) as (k, v)"; c "unpivot (n) as (k, t)"
unpivoted columns must have one type, but this is text and those before it are int; add a cast
'n' is named twice
there is no column 'm'
there is already a column 't'
[1]

# Neither memory nor threads change a result. Each has a formula, and only the last row, and any that differs, is printed.
$ each() { etlc -e "from range(0, 399999) as n |> $1;" -o large
> for options in '--threads 1' '--threads 4' '--threads 1 --memory 4M' '--threads 4 --memory 4M'; do ./large --log none $options | paste -sd ' '; done | uniq -c | xargs; }
> key="set t = lpad(cast(n * 7 % 150000 as text), 30, '0')"
> each "$key |> distinct on (t) |> where row_number() <> n + 1 or n >= 149999 |> select n"
> each "$key |> distinct on (t) count as c |> where c <> 3 - n div 100000 or n >= 149999 |> select n, c"
> each "set k = n div 7 |> distinct adjacent on (k) count as c |> where c <> 7 or n <> 7 * row_number() - 7 |> select n, c"
> each "split concat(n, ';', n) by ';' as p |> set r = row_number() - 1 |> where cast(p as int) <> r div 2 or r >= 799999 |> select r"
> each "where n < 3 |> split repeat('x;', 500000) by ';' as p |> set r = row_number() |> where p <> 'x' |> select r"
> each "set a = 2 * n + 1, b = a + 1 |> unpivot (a, b) as (k, v) |> where v <> row_number() or v >= 800000"
4 n 149999
4 n,c 149999,2
4 n,c 399994,6
4 r 799999
4 r 500001 1000002 1500003
4 n,k,v 399999,b,800000
