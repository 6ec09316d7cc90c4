/* Expat, over a part of a package. A DOCTYPE is refused, so there are no entities to expand or to
 * fetch, and so is nesting or a tag that would take much memory. */
#ifndef ETL_EXCEL_XML_H
#define ETL_EXCEL_XML_H

#include "runtime/excel/package.h"

/* Names come without their prefix. A handler that returns false has set the error. Only `start` is
 * required. */
typedef struct {
    bool (*start)(void *user, const char *name, const char **attributes);
    bool (*end)(void *user, const char *name);
    bool (*text)(void *user, EtlText text);
} EtlXmlHandlers;

typedef struct EtlXml EtlXml;

EtlXml *etl_xml_open(EtlPart *part, const EtlXmlHandlers *handlers, void *user, EtlBlame blame);

/* Parses some more of the part. */
bool etl_xml_advance(EtlXml *xml, EtlBlame blame);

/* Takes NULL too, and leaves the part open. */
void etl_xml_close(EtlXml *xml);

/* Parses a whole part. */
bool etl_xml_read(zip_t *package, const char *name, const EtlXmlHandlers *handlers, void *user,
                  EtlBlame blame);

/* The value of the first attribute of that name under any prefix, or "". */
const char *etl_xml_attribute(const char **attributes, const char *name);

#endif
