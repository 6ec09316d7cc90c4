$ cat >r <<'END'
> etlc run -e "$1;" 2>log | paste -sd ' '; grep -v 'rows read' log; true
> END
> printf 'n,t,d\n2,b,1.5\n,a,-2\n1,,0.25\n2,a,\n-5,"",10\n' >in.csv
> echo "from csv('in.csv') (n int, t text, d decimal)" >s

# Stable, with NULLs last in either direction.
$ for order in n 'n desc' 'n nulls first' 't, n desc' 'd' '-d nulls first'; do sh r "$(cat s) |> order by $order"; done
n,t,d -5,"",10 1,,0.25 2,b,1.5 2,a, ,a,-2
n,t,d 2,b,1.5 2,a, 1,,0.25 -5,"",10 ,a,-2
n,t,d ,a,-2 -5,"",10 1,,0.25 2,b,1.5 2,a,
n,t,d -5,"",10 2,a, ,a,-2 2,b,1.5 1,,0.25
n,t,d ,a,-2 1,,0.25 2,b,1.5 -5,"",10 2,a,
n,t,d 2,a, -5,"",10 2,b,1.5 1,,0.25 ,a,-2
$ sh r "from range(1, 1000000) as n |> order by n % 1000 desc, n desc |> limit 2 offset 1"
n 998999 997999
$ sh r "from range(1, 3) as n |> order by n desc |> limit 9223372036854775807 offset 1"
n 2 1

# An error after a sort still names the line, and the record is the one that was read.
$ sh r "$(cat s) |> order by t |> select 10 / (n - 1) as q |> into csv('q.csv')"

in.csv:4: q: division by zero
$ sh r "$(cat s) |> order by t |> wait |> check n <> 1 or n is null |> select t |> on error into csv('bad.csv')"; cat bad.csv
t "" a a b
source,line,field,message,record
in.csv,4,,check failed: n <> 1 or n is null,"1,,0.25"

$ sh r "$(cat s) |> wait last"; sh r "$(cat s) |> where false |> wait last"
n,t,d -5,"",10
n,t,d

# A union matches by name, and widens.
$ sh r "from values (1, 'a') as (n, t) |> union values ('b', 2.5) as (t, n) |> union values (null, null) as (n, t)"
n,t 1.0,a 2.5,b ,
$ etlc check -e "from values (1, 2) as (a, b) |> union values ('x', 3) as (a, c);" 2>&1 | grep error
<program>:1:33: error: the rows after `union` have no column 'b'; add it with `set`, or drop it from the others
<program>:1:59: error: the columns named 'a' must have one type, but this is text and those before it are int; add a cast
[1]
$ etlc check -e "from values ('007') as (a) |> union values (7) as (a);" 2>&1 | grep error
<program>:1:52: error: the columns named 'a' must have one type, but this is int and those before it are text; add a cast
[1]

# `keep` reaches back through stages that hold rows, and each copy of a row has errors of its own.
$ printf 'k,v,parts\n2,x,1;a;2\n1,5,b\n' >left.csv; printf 'k,w\n1,y\n2,7\n' >right.csv
> sh r "from csv('left.csv') (k int, v int, parts text) |> order by k |> join csv('right.csv') (k int, w int) using (k)
> |> split parts by ';' as part |> set p = cast(part as int) |> on error keep |> select k, v, w, p, error_count, error_fields"
k,v,w,p,error_count,error_fields 1,5,,,2,"w,p" 2,,7,1,1,v 2,,7,,2,"v,p" 2,,7,2,1,v
$ etlc check -e "from range(1, 3) as n |> order by 1;" 2>&1 | grep error
<program>:1:35: error: this is the same for all rows; name a column to order by
[1]
