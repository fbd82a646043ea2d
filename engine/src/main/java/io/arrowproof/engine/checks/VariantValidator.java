package io.arrowproof.engine.checks;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Validates variants against the Parquet variant encoding. Immutable and thread-safe.
 *
 * <p>Each method reads the remaining bytes of heap buffers without changing their positions. It
 * returns at most one finding per code, with no path and no rows, and an empty list for valid
 * input. The codes are {@code offset_out_of_bounds}, {@code invalid_variant} and those of {@code
 * stringConstraints}.
 *
 * @param stringConstraints the constraints on field names and string values
 */
public record VariantValidator(List<StringConstraint> stringConstraints) implements Serializable {

  public VariantValidator {
    stringConstraints = List.copyOf(stringConstraints);
  }

  /** Validates the metadata and the value of one variant. O(bytes). */
  public List<Finding> validateVariant(ByteBuffer metadata, ByteBuffer value) {
    return new VariantFindings(stringConstraints)
        .collectFindings(findings -> {
          VariantDictionary dictionary = new VariantDictionary(metadata);
          dictionary.validateNames(findings);
          new VariantValueValidator(dictionary, value, findings).validateRootValue();
        });
  }

  /** Validates only the metadata. O(bytes). */
  public List<Finding> validateMetadata(ByteBuffer metadata) {
    return new VariantFindings(stringConstraints)
        .collectFindings(findings -> new VariantDictionary(metadata).validateNames(findings));
  }

  /**
   * Validates only a value, such as one of the several {@code value} fields of a shredded variant.
   * Reads only the field names of {@code metadata} that the value uses.
   */
  public List<Finding> validateValue(ByteBuffer metadata, ByteBuffer value) {
    return new VariantFindings(stringConstraints)
        .collectFindings(findings ->
            new VariantValueValidator(new VariantDictionary(metadata), value, findings)
                .validateRootValue());
  }

  /**
   * Like {@link #validateValue}, for the {@code value} of a partially shredded object. It must be
   * an object that contains none of {@code shreddedNames}, which are in UTF-8.
   */
  public List<Finding> validateUnshreddedFields(
      ByteBuffer metadata, ByteBuffer value, Set<ByteBuffer> shreddedNames) {
    return new VariantFindings(stringConstraints)
        .collectFindings(findings ->
            new VariantValueValidator(new VariantDictionary(metadata), value, findings)
                .validateUnshreddedFields(shreddedNames));
  }

  /** Whether {@code code} means that the variant cannot be decoded, unlike a string's codes. */
  public static boolean isEncodingError(Code code) {
    return code == Code.INVALID_VARIANT || code == Code.OFFSET_OUT_OF_BOUNDS;
  }

  /** Returns the {@code names} that are in {@code metadata}, which must be decodable. O(bytes). */
  public static Set<ByteBuffer> findFieldNames(ByteBuffer metadata, Set<ByteBuffer> names) {
    VariantDictionary dictionary = new VariantDictionary(metadata);
    return IntStream.range(0, names.isEmpty() ? 0 : dictionary.getNameCount())
        .mapToObj(dictionary::getName)
        .filter(names::contains)
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Returns the hint of a finding in a variant, which {@code repair_utf8} does not change. */
  public static String getHint(Code code) {
    return switch (code) {
      case INVALID_UTF8 ->
          "Decode the source with its actual charset, then encode the variant again.";
      case OFFSET_OUT_OF_BOUNDS -> Code.INVALID_VARIANT.hint();
      default -> code.hint();
    };
  }
}
