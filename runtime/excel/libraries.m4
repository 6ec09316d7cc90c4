dnl The libraries behind workbooks.
ETLC_LIBRARY([expat], [libexpat1-dev])
