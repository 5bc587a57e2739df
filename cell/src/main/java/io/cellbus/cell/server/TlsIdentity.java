package io.cellbus.cell.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.net.InetAddresses;
import io.cellbus.api.Reason;
import io.cellbus.cell.home.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** The PEM files of the TLS listener. */
record TlsIdentity(Path certificate, Path key, Origin origin) {
    /** The longest that Apple's systems accept. */
    private static final Duration VALIDITY = Duration.ofDays(825);

    private static final Duration RENEWAL_MARGIN = Duration.ofDays(30);
    private static final Duration CLOCK_SKEW = Duration.ofDays(1);

    enum Origin {
        SUPPLIED,
        KEPT,
        GENERATED
    }

    static TlsIdentity supplied(Path certificate, Path key) throws IOException {
        try {
            read(certificate);
        } catch (CertificateException e) {
            throw Reason.INVALID_ARGUMENT.because(certificate + " is not a certificate in PEM form.", e);
        }
        if (!Files.readString(key, ISO_8859_1).matches("(?s).*BEGIN (RSA |EC )?PRIVATE KEY.*")) {
            throw Reason.INVALID_ARGUMENT.because(key + " is not an unencrypted private key in PEM form.");
        }
        return new TlsIdentity(certificate.toAbsolutePath(), key.toAbsolutePath(), Origin.SUPPLIED);
    }

    /** Keeps the one in the directory while it covers the names and is not about to expire. */
    static TlsIdentity selfSigned(Path directory, List<String> hosts, Instant now) throws IOException {
        Path certificate = PrivateFiles.createDirectory(directory).resolve("certificate.pem");
        Path key = directory.resolve("key.pem");
        List<GeneralName> names = hosts.stream()
                .map(host -> new GeneralName(
                        InetAddresses.isInetAddress(host) ? GeneralName.iPAddress : GeneralName.dNSName, host))
                .toList();
        if (Files.exists(certificate) && Files.exists(key) && serves(certificate, names, now)) {
            return new TlsIdentity(certificate, key, Origin.KEPT);
        }
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            KeyPair pair = generator.generateKeyPair();
            // In this order, a crash never leaves a certificate beside another's key.
            Files.deleteIfExists(certificate);
            writePem(key, "PRIVATE KEY", pair.getPrivate().getEncoded());
            writePem(certificate, "CERTIFICATE", sign(pair, names, now).getEncoded());
            return new TlsIdentity(certificate, key, Origin.GENERATED);
        } catch (GeneralSecurityException | OperatorCreationException e) {
            throw new IOException("Cannot generate a certificate: " + e.getMessage(), e);
        }
    }

    private static boolean serves(Path file, List<GeneralName> names, Instant now) throws IOException {
        try {
            X509CertificateHolder certificate = new JcaX509CertificateHolder(read(file));
            GeneralNames covered =
                    GeneralNames.fromExtensions(certificate.getExtensions(), Extension.subjectAlternativeName);
            return certificate.isValidOn(Date.from(now))
                    && certificate.isValidOn(Date.from(now.plus(RENEWAL_MARGIN)))
                    && covered != null
                    && List.of(covered.getNames()).containsAll(names);
        } catch (CertificateException damaged) {
            return false;
        }
    }

    private static X509CertificateHolder sign(KeyPair pair, List<GeneralName> names, Instant now)
            throws IOException, OperatorCreationException {
        BigInteger serial = new BigInteger(127, new SecureRandom());
        // A subject of its own lets a client trust several cells at once.
        X500Name subject = new X500Name("CN=Cellbus " + serial.toString(16));
        Instant from = now.minus(CLOCK_SKEW);
        return new JcaX509v3CertificateBuilder(
                        subject, serial, Date.from(from), Date.from(from.plus(VALIDITY)), subject, pair.getPublic())
                .addExtension(
                        Extension.subjectAlternativeName, false, new GeneralNames(names.toArray(GeneralName[]::new)))
                .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate()));
    }

    private static X509Certificate read(Path file) throws IOException, CertificateException {
        try (InputStream in = Files.newInputStream(file)) {
            return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in);
        }
    }

    private static void writePem(Path file, String type, byte[] content) throws IOException {
        StringWriter text = new StringWriter();
        try (PemWriter pem = new PemWriter(text)) {
            pem.writeObject(new PemObject(type, content));
        }
        PrivateFiles.write(file, text.toString());
    }
}
