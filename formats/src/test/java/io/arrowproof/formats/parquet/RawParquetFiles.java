package io.arrowproof.formats.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;

/** Builds Parquet files from raw encoded pages and the footer of a template file. */
public final class RawParquetFiles {
  record Page(PageHeader header, byte[] body) {}

  private RawParquetFiles() {}

  public static byte[] parseHex(String text) {
    return HexFormat.of().parseHex(text.replace(" ", ""));
  }

  static Page createDataPage(int slotCount, Encoding encoding, String hex) {
    return createDataPage(slotCount, encoding, parseHex(hex));
  }

  static Page createDataPage(int slotCount, Encoding encoding, byte[] body) {
    PageHeader header = new PageHeader(PageType.DATA_PAGE, body.length, body.length);
    header.setData_page_header(new DataPageHeader(slotCount, encoding, Encoding.RLE, Encoding.RLE));
    return new Page(header, body);
  }

  /** Builds one row group of {@code rowCount} rows, with one page list per leaf of the template. */
  static byte[] buildFile(
      byte[] template, int rowCount, CompressionCodec codec, List<List<Page>> chunks)
      throws IOException {
    FileMetaData footer = ParquetTestFiles.readFooter(template).setNum_rows(rowCount);
    footer.row_groups.get(0).setNum_rows(rowCount);
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    output.write("PAR1".getBytes(US_ASCII));
    for (int i = 0; i < chunks.size(); i++) {
      int startOffset = output.size();
      int slotCount = 0;
      for (Page page : chunks.get(i)) {
        Util.writePageHeader(page.header(), output);
        output.write(page.body());
        slotCount +=
            page.header().isSetData_page_header() ? page.header().data_page_header.num_values : 0;
      }
      ColumnChunk chunk = footer.row_groups.get(0).columns.get(i);
      chunk.unsetColumn_index_offset();
      chunk.unsetOffset_index_offset();
      chunk.meta_data.setCodec(codec).setNum_values(slotCount).setStatistics(null);
      chunk
          .meta_data
          .setData_page_offset(startOffset)
          .setTotal_compressed_size(output.size() - startOffset);
      chunk.meta_data.unsetDictionary_page_offset();
    }
    return ParquetTestFiles.appendFooter(output.toByteArray(), footer);
  }

  static byte[] buildFile(byte[] template, int rowCount, Page... pages) throws IOException {
    return buildFile(template, rowCount, CompressionCodec.UNCOMPRESSED, List.of(List.of(pages)));
  }
}
