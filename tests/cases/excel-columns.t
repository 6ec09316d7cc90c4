# A style is for cells of text; real numbers and dates keep their values.
$ etlc run -e "from values (1050, date '2024-01-02', 1.5) as (a, d, e) |> into excel('s.xlsx');
>   from values ('1050', '2024-01-02', '1,5') as (a, d, e) |> into excel('s.xlsx', append: true);
>   from excel('s.xlsx') (a decimal(6, 2) implied, d date format 'yyyy-dd-MM', e decimal decimal ',');" -- --log none
a,d,e
1050.00,2024-01-02,1.5
10.50,2024-02-01,1.5
$ etlc run -e "from excel('s.xlsx');" -- --log none
a,d,e
1050,2024-01-02,1.5
1050,2024-01-02,"1,5"
$ etlc -o add -e "from values (1, 2, 3) as (a, d, e) |> into excel('s.xlsx', append: true);"; for _ in 1 2 3 4; do ./add --log none & done; wait
> etlc run -e "from excel('s.xlsx') (a text);" -- --log none | wc -l
7
$ etlc run -e "from range(1, 3) as n |> into excel(concat('by/', n % 2, '.xlsx')); from excel('by/*') (n int) |> set f = source_file();" -- --log none
n,f
2,by/0.xlsx
1,by/1.xlsx
3,by/1.xlsx

# With no columns declared, a title cannot hide the columns beside it.
$ etlc run -e "from values ('Title', null), ('a', 'b'), ('1', '2') as (x, y) |> into excel('t.xlsx', header: false);" -- --log none
> etlc run -e "from excel('t.xlsx', skip: 1); from excel('t.xlsx');" -- --log none
a,b
1,2
t.xlsx:2: cell B2 is past the last column; pick the table with range, or pass a title with skip
[1]
