package io.arrowproof.cli.report;

import io.arrowproof.engine.internal.text.SqlText;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.commons.text.StringEscapeUtils;

/** Builds HTML or XML. Every text and attribute value is escaped. */
final class MarkupBuilder {
  private final StringBuilder markup;
  private final Deque<String> openElements = new ArrayDeque<>();

  /** {@code prolog} is trusted markup. */
  MarkupBuilder(String prolog) {
    markup = new StringBuilder(prolog);
  }

  /** {@code attributes} alternates names and values. */
  MarkupBuilder openElement(String tagName, Object... attributes) {
    markup.append('<').append(tagName);
    for (int index = 0; index < attributes.length; index += 2) {
      markup.append(' ').append(attributes[index]).append("=\"");
      addText(attributes[index + 1]);
      markup.append('"');
    }
    markup.append('>');
    openElements.push(tagName);
    return this;
  }

  MarkupBuilder addText(Object text) {
    markup.append(StringEscapeUtils.escapeXml10(SqlText.escapeControlCharacters(text.toString())));
    return this;
  }

  MarkupBuilder addLine(String text) {
    addText(text).markup.append('\n');
    return this;
  }

  MarkupBuilder addElement(String tagName, Object text, Object... attributes) {
    return openElement(tagName, attributes).addText(text).closeElement();
  }

  MarkupBuilder closeElement() {
    markup.append("</").append(openElements.pop()).append('>');
    return this;
  }

  String buildMarkup() {
    while (!openElements.isEmpty()) {
      closeElement();
    }
    return markup.append('\n').toString();
  }
}
