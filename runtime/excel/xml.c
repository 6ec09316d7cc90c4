#include "runtime/excel/xml.h"

#include <expat.h>
#include <stdlib.h>

enum { STEP_SIZE = 64 << 10, DEEPEST = 500, MEMORY_ALLOWANCE = 8 << 20 };

struct EtlXml {
    XML_Parser parser;
    EtlPart *part;
    const EtlXmlHandlers *handlers;
    void *user;
    EtlBlame blame;
    EtlBuffer bytes;
    size_t silent; /* bytes since the last event, which Expat is holding */
    int depth;
    bool has_failed;
};

static const char *local_name(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

static void conclude(EtlXml *xml, bool goes_on)
{
    xml->silent = 0;
    xml->has_failed = !goes_on;
    if (!goes_on)
        XML_StopParser(xml->parser, XML_FALSE);
}

static void on_start(void *shared, const char *name, const char **attributes)
{
    EtlXml *xml = shared;
    if (++xml->depth > DEEPEST)
        conclude(xml, etl_blame_damage(xml->blame, "its XML is nested too deeply"));
    else if (!xml->has_failed)
        conclude(xml, xml->handlers->start(xml->user, local_name(name), attributes));
}

static void on_end(void *shared, const char *name)
{
    EtlXml *xml = shared;
    xml->depth--;
    if (!xml->has_failed)
        conclude(xml, !xml->handlers->end || xml->handlers->end(xml->user, local_name(name)));
}

static void on_text(void *shared, const char *data, int length)
{
    EtlXml *xml = shared;
    EtlText text = {data, (size_t)length};
    if (!xml->has_failed)
        conclude(xml, !xml->handlers->text || xml->handlers->text(xml->user, text));
}

static void on_doctype(void *shared, const char *name, const char *system, const char *public,
                       int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    EtlXml *xml = shared;
    conclude(xml, etl_blame_damage(xml->blame, "its XML has a DOCTYPE"));
}

EtlXml *etl_xml_open(EtlPart *part, const EtlXmlHandlers *handlers, void *user, EtlBlame blame)
{
    EtlXml *xml = malloc(sizeof *xml);
    XML_Parser parser = xml ? XML_ParserCreate(NULL) : NULL;
    if (!parser) {
        free(xml);
        etl_error_memory(blame.error);
        return NULL;
    }
    *xml = (EtlXml){.parser = parser, .part = part, .handlers = handlers, .user = user};
    XML_SetUserData(parser, xml);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);
    return xml;
}

bool etl_xml_advance(EtlXml *xml, EtlBlame blame)
{
    xml->blame = blame;
    xml->bytes.length = 0;
    if (xml->silent > MEMORY_ALLOWANCE)
        return etl_blame_damage(blame, "a tag in its XML is too long");
    if (!etl_part_read(xml->part, &xml->bytes, STEP_SIZE, blame))
        return false;
    xml->silent += xml->bytes.length;
    return XML_Parse(xml->parser, xml->bytes.data, (int)xml->bytes.length,
                     etl_part_is_done(xml->part)) == XML_STATUS_OK ||
           etl_error(blame.error, "%s: the workbook is damaged: XML: %s", blame.name,
                     XML_ErrorString(XML_GetErrorCode(xml->parser)));
}

void etl_xml_close(EtlXml *xml)
{
    if (!xml)
        return;
    XML_ParserFree(xml->parser);
    etl_buffer_free(&xml->bytes);
    free(xml);
}

bool etl_xml_read(zip_t *package, const char *name, const EtlXmlHandlers *handlers, void *user,
                  EtlBlame blame)
{
    EtlPart *part = etl_part_open(package, name, true, blame);
    EtlXml *xml = part ? etl_xml_open(part, handlers, user, blame) : NULL;
    bool is_read = xml != NULL;
    while (is_read && !etl_part_is_done(part))
        is_read = etl_xml_advance(xml, blame);
    etl_xml_close(xml);
    etl_part_close(part);
    return is_read;
}

const char *etl_xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(local_name(attributes[0]), name) == 0)
            return attributes[1];
    return "";
}
