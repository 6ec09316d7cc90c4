dnl The libraries behind workbooks.
